--TEST--
10,000 tasks of mixed users, some failing inside transactions, leak no state and no memory
--FILE--
<?php

use Illuminate\Auth\GenericUser;

require __DIR__ . '/laravel.inc';

if (!is_in_project()) {
    exit(($project = laravel_project())->runThisTest(own_files($project) + ['TASKPOOL_WORKERS' => 1]));
}
boot_laravel();

$task = fn (int $number) => function () use ($number) {
    $user = intdiv($number, 10) % 97;
    $found = [Auth::hasUser(), config('user'), count(app('cart')), Context::all(), DB::transactionLevel()];
    $isClean = $found === [false, null, 0, ['user' => $user], 0] && App::getLocale() === ($user % 50 ? 'en' : 'de');
    Auth::setUser(new GenericUser(['id' => $user]));
    config(['user' => $user]);
    Context::add("task $number", app('cart')[] = $number);
    DB::beginTransaction();
    DB::insert('INSERT INTO done VALUES (?, ?)', [$number, (int) $isClean]);
    match ($number % 10) {
        0 => throw new DomainException("Task $number"),
        1 => App\Models\Member::create(['name' => 'left open']),
        default => DB::commit(),
    };
};
$heaps = function () {
    $heap = fn () => [gc_collect_cycles(), memory_get_usage()][1];
    return [Concurrency::run($heap)[0], $heap()];
};
// The table lasts only as long as the worker's connection, and needs no disk.
Concurrency::run(fn () => DB::unprepared('PRAGMA temp_store = MEMORY; CREATE TEMPORARY TABLE done (number, is_clean)'));
$failures = 0;
$sizes = array_map(fn ($index) => [$index, $index], range(0, 9));
for ($call = 0; $call < 1000; $call++) {
    Context::add('user', $call % 97);
    App::setLocale($call % 97 % 50 ? 'en' : 'de');
    try {
        Concurrency::run(array_map($task, range($call * 10, $call * 10 + 9)));
    } catch (DomainException $error) {
        $failures += $error->getMessage() === 'Task ' . $call * 10;
    }
    if ($call % 100 === 99) {
        [$sizes[intdiv($call, 100)][0], $sizes[intdiv($call, 100)][1]] = $heaps();
    }
}
show('failures', $failures);
show('rows', Concurrency::run(fn () => DB::selectOne('SELECT count(*) "all", sum(is_clean) clean FROM done'))[0]);
show('members', App\Models\Member::count());
show('growth of the worker and the submitter', [$sizes[9][0] - $sizes[1][0], $sizes[9][1] - $sizes[1][1]]);
?>
--EXPECT--
failures: 1000
rows: {"all":8000,"clean":8000}
members: 0
growth of the worker and the submitter: [0,0]
