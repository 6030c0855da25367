--TEST--
The autowired Pool gives tasks services and resets them, on own workers and on a served pool; inline it resets nothing
--FILE--
<?php

use App\{Address, CurrentUser, Entity\Order};
use Doctrine\DBAL\Connection;
use Doctrine\ORM\EntityManagerInterface as Manager;
use Symfony\Component\Console\{Helper\ProgressBar, Output\BufferedOutput};
use Symfony\Component\DependencyInjection\Attribute\Target;
use Symfony\Component\HttpKernel\KernelInterface;
use TaskPool\{Pool, Task};

require __DIR__ . '/symfony.inc';

if (!is_in_project()) {
    $project = symfony_project();
    echo $own = $project->runThisTest(own_files($project));
    $others = ['inline' => $project->runThisTest(own_files($project), '-d taskpool.backend=inline')];
    foreach (served_settings() as $name => $settings) {
        $server = $project->serve('php bin/console taskpool:serve', $settings += own_files($project));
        $others[$name] = $project->runThisTest($settings);
        $server->signal(15);
        $others[$name] .= ($end = $server->finish()) === 'status 0' ? '' : $end;
    }
    foreach ($others as $name => $output) {
        echo "-- $name\n", implode("\n", array_diff(explode("\n", $output), explode("\n", $own))), "\n";
    }
    exit;
}
$pool = boot_symfony()->pool;
$run = function (callable|Task $task, ...$args) use ($pool) {
    try {
        return $pool->submit($task, ...$args)->await();
    } catch (Throwable $error) {
        return $error::class . ': ' . substr($error->getMessage(), 0, 75);
    }
};

show('backend', in_array($name = $pool->stats()->backend->name, ['Threads', 'Processes']) ? 'own' : $name);
show('kernel', $run(fn (KernelInterface $kernel) => $kernel->getEnvironment()));
show('arguments first', $run(fn (int $a, CurrentUser $user, $b, $c = 3) => [$a, $user::class, $b, $c], '1', b: 2));
show('an argument wins', $run(fn (Address $address) => $address->street, new Address('given')));
show('by name', $run(fn (Manager $defaultEntityManager, #[Target('default.connection')] Connection $db) => 'found'));
show('optional', $run(fn (?DateTime $when = null) => $when));
show('unknown', $run(fn (DateTime $when) => 1));
show('not autowirable', $run(fn (Address $address) => 1));
show('plain', $run('strtoupper', 'abc'));
show('nested', $run(fn (Pool $pool) => $pool->map(fn (int $n, Connection $db) => $db->fetchOne("SELECT $n"), [1, 2])));

$bar = new ProgressBar($output = new BufferedOutput(), 3);
$swap = fn (string $name, CurrentUser $user) => [$user->name, $user->name = $name][0];
show('reset for each item', $pool->map($swap, ['a', 'b', 'c'], 3, progress: $bar->setProgress(...)));
show('bar', trim(strrchr("\n" . $output->fetch(), "\n")));

$add = function (int $id, Manager $manager) {
    $manager->persist($order = new Order($id, 'ann'));
    $manager->flush();
    return $order;
};
show('entity', $order = $run($add, 1));
show('and back', $run(fn (Manager $manager) => [$order->customer, $manager->contains($order)]));
$manager = $kernel->getContainer()->get('doctrine')->getManager();
$manager->find(Order::class, 1);
$values = ['builder' => $manager->createQueryBuilder(), 'connection' => $manager->getConnection()];
foreach ($values + ['container' => $kernel->getContainer()] as $name => $value) {
    try {
        $pool->submit(fn () => $value::class)->await();
    } catch (TaskPool\TransferError) {
        echo "the $name does not cross\n";
    }
}
if ($pool->stats()->backend === TaskPool\Backend::Inline) {
    exit;
}

$look = fn (Manager $manager, Connection $db) => [
    $manager->isOpen(),
    $manager->getUnitOfWork()->size(),
    $db->isTransactionActive() || $db->getNativeConnection()->inTransaction(),
    $db->fetchOne('SELECT count(*) FROM orders'),
];
$begin = fn (Manager $manager) => [$manager->beginTransaction(), $manager->beginTransaction(), $add(2, $manager)];
show('closes the manager', [$run($add, 1), $run($look)]);
show('leaves a transaction', [count($run($begin)), $run($look)]);
show('times out', [$run(new Task(fn (Manager $m) => $begin($m) && sleep(30), 0.3, 'slow')), $run($look)]);
show('begins on the PDO', [$run(fn (Connection $db) => $db->getNativeConnection()->beginTransaction()), $run($look)]);
$loadsWhenCopied = fn (Manager $manager) => new class ($manager) {
    public function __construct(private Manager $manager)
    {
    }

    public function __serialize()
    {
        return ['found' => $this->manager->find(Order::class, 1)->id];
    }

    public function __unserialize($data)
    {
    }
};
show('loads when copied', [is_object($run($loadsWhenCopied)), $run($look)]);
$count = fn (Manager $manager) => count($manager->getRepository(Order::class)->findAll());
$changes = [
    fn ($filters) => $filters->enable('sometimes')->setParameter('name', 'bob'),
    fn ($filters) => $filters->getFilter('always')->setParameter('name', 'bob'),
    fn ($filters) => $filters->disable('always'),
];
foreach ($changes as $change) {
    $seen = $run(fn (Manager $manager) => $change($manager->getFilters()) ? $count($manager) : null);
    $names = $run(fn (Manager $manager) => array_keys($manager->getFilters()->getEnabledFilters()));
    show('filters', [$seen, $run($count), $names]);
}
show('warning', $run(fn () => [][0]));
show('goes on', $run($add, 3));
?>
--EXPECTF--
backend: "own"
kernel: "dev"
arguments first: [1,"App\\CurrentUser",2,3]
an argument wins: "given"
by name: "found"
optional: null
unknown: "ArgumentCountError: The task has no argument for $when, and there is no service DateTime"
not autowirable: "%sRuntimeException: Cannot autowire service \"App\\Address\": argument \"$street\" %s"
plain: "ABC"
nested: [1,2]
reset for each item: [null,null,null]
bar: "3/3 [============================] 100%"
entity: {"id":1,"customer":"ann"}
and back: ["ann",false]
the builder does not cross
the connection does not cross
the container does not cross
closes the manager: ["Doctrine\\DBAL\\Exception\\UniqueConstraintViolationException: %s",[true,0,false,1]]
leaves a transaction: [3,[true,0,false,1]]
times out: ["TaskPool\\TaskTimeoutException: %s",[true,0,false,1]]
begins on the PDO: [true,[true,0,false,1]]
loads when copied: [true,[true,0,false,1]]
filters: [0,1,["always"]]
filters: [0,1,["always"]]
filters: [1,1,["always"]]
warning: "ErrorException: Warning: Undefined array key 0"
goes on: {"id":3,"customer":"ann"}
-- inline
backend: "Inline"
reset for each item: [null,"a","b"]
-- socket
backend: "Remote"
-- redis
backend: "Remote"
