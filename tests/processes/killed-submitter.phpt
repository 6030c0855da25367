--TEST--
No worker outlives a kill -9 of the submitter, whatever it is doing
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_dir('/proc/self')) {
    exit('skip needs /proc');
}
?>
--FILE--
<?php

use TaskPool\Channel;

require __DIR__ . '/processes.inc';

if (isset($argv[1])) {
    $pool = process_pool(5);
    $pids = $pool->broadcast('getmypid');
    $pids[] = $pool->submit(fn () => ($GLOBALS['inner'] = process_pool())->submit('getmypid')->await())->await();
    $works = [
        fn () => spin(),
        fn () => sleep(50),
        fn () => (new Channel())->recv(),
        fn () => hash_pbkdf2('sha256', 'a', 'b', 100_000_000),
    ];
    foreach ($works as $work) {
        start($pool, fn (Channel $started) => $started->send(true) ?? $work());
    }
    echo json_encode($pids), "\n";
    sleep(50);
}

$submitter = Child::ofThisTest('submitter');
$pids = json_decode($submitter->line());
echo count(array_filter($pids, fn ($pid) => !has_ended($pid))), " workers run\n";
$submitter->signal(9);
wait_until(fn () => array_filter($pids, has_ended(...)) === $pids);
echo $submitter->finish(), "\n";
?>
--EXPECT--
6 workers run
status 9
