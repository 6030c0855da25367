--TEST--
10,000 tasks of mixed users, some failing inside transactions, leak no state and no memory
--FILE--
<?php

use App\{CurrentUser, Entity\Order};
use Doctrine\DBAL\Connection;
use Doctrine\ORM\EntityManagerInterface as Manager;

require __DIR__ . '/symfony.inc';

if (!is_in_project()) {
    exit(symfony_project()->runThisTest(['DATABASE_URL' => 'sqlite:///:memory:', 'APP_ENV' => 'prod']));
}
$pool = boot_symfony()->pool;

$task = function (int $number, CurrentUser $user, Manager $manager, Connection $db) {
    $isClean = $user->name === null && $manager->getUnitOfWork()->size() === 0 && !$db->isTransactionActive();
    $user->name = 'user ' . $number % 97;
    $db->beginTransaction();
    // The number 2 is taken after the first ten, so that flush() fails and closes the entity manager.
    $manager->persist(new Order($number % 100 === 10 ? 2 : $number, $isClean ? 'clean' : 'spoilt'));
    $manager->flush();
    match ($number % 10) {
        0 => throw new DomainException(),
        1 => 'left open',
        default => $db->commit(),
    };
};
$heap = fn () => [gc_collect_cycles(), memory_get_usage()][1];
$pool->submit(fn (Connection $db) => $db->executeStatement('CREATE TABLE orders (id PRIMARY KEY, customer)'))->await();
$failures = [];
$sizes = [];
foreach (array_chunk(range(0, 9999), 1000) as $index => $numbers) {
    foreach (array_map(fn ($number) => $pool->submit($task, $number), $numbers) as $future) {
        try {
            $future->await();
        } catch (Exception $error) {
            $failures[$error::class] = ($failures[$error::class] ?? 0) + 1;
        }
    }
    $sizes[$index] = $pool->submit($heap)->await();
}
show('failures', array_values($failures));
$rows = fn (Connection $db) => $db->fetchAllKeyValue('SELECT customer, count(*) FROM orders GROUP BY customer');
show('rows', $pool->submit($rows)->await());
show('growth of the worker', $sizes[9] - $sizes[1]);
?>
--EXPECT--
failures: [900,100]
rows: {"clean":8000}
growth of the worker: 0
