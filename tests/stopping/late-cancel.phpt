--TEST--
A cancel or a timeout that races with its task's end never hits the next task
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/stopping.inc';

function work(int $rounds)
{
    for ($i = 0; $i < $rounds; $i++) {
    }
    return 'done';
}

$pool = new Pool(1);
$wrong = [];
for ($round = 0; $round < 150; $round++) {
    $racing = $pool->submit('work', mt_rand(0, 5000));
    $next = $pool->submit(fn () => usleep(100) ?? work(1000));
    work(mt_rand(0, 10_000));
    $promised = $racing->cancel() ? 'CancelledException' : 'done';
    $timed = $pool->submit(new Task('usleep', timeout: 0.0002), mt_rand(0, 250));
    $last = $pool->submit(fn () => usleep(100) ?? work(1000));
    $outcomes = [outcome($racing), outcome($next), outcome($timed) ?? 'TaskTimeoutException', outcome($last)];
    if ($outcomes !== [$promised, 'done', 'TaskTimeoutException', 'done']) {
        $wrong[] = $outcomes;
    }
}
$pool->close();
$stats = $pool->stats();
echo json_encode([$wrong, $stats->completed + $stats->failed + $stats->cancelled, $stats->restarts]), "\n";
?>
--EXPECT--
[[],600,0]
