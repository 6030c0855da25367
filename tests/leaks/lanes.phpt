--TEST--
Tasks that run at once in a worker, or inline, do not leak however they end
--FILE--
<?php

use TaskPool\Backend;
use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/harness.inc';

[$started, $gate] = [new Channel(), new Channel()];
$wait = new Task(function () use ($started, $gate) {
    ob_start();
    echo str_repeat('x', 100);
    $started->send(1);
    return $gate->recv();
}, captureOutput: true);
$shapes = [
    'suspended' => function (Pool $pool) use ($wait, $started, $gate) {
        $futures = [$pool->submit($wait), $pool->submit($wait)];
        $started->recv() + $started->recv();
        array_map($gate->send(...), [[1], [2]]);
        TaskPool\await_all($futures);
    },
    'cancelled' => function (Pool $pool) use ($wait, $started) {
        $future = $pool->submit($wait);
        $started->recv();
        $future->cancel();
        // The metrics are known once the task has unwound.
        $future->metrics();
    },
    'timed out' => function (Pool $pool) {
        $future = $pool->submit(new Task(fn () => sleep(600), timeout: 0.0001));
        expect_thrown(TaskPool\TaskTimeoutException::class, $future->await(...));
        $future->metrics();
    },
    'abandoned' => fn (Pool $pool) => $pool->submit(fn () => usleep(10) ?? [str_repeat('x', 100)]),
];
foreach ([Backend::Auto, Backend::Inline] as $backend) {
    foreach ($shapes as $name => $shape) {
        $pool = new Pool(1, backend: $backend, concurrency: 2);
        // A lane is made when it is first needed.
        $shapes['suspended']($pool);
        check_shape($name, $shape, $pool, window: 200);
    }
}
check_shape('inline pools', function () {
    (new Pool(2, backend: Backend::Inline, concurrency: 2, around: fn ($task) => $task()))->map('abs', [1, 2, 3]);
}, window: 200);
?>
--EXPECT--
suspended: steady
cancelled: steady
timed out: steady
abandoned: steady
suspended: steady
cancelled: steady
timed out: steady
abandoned: steady
inline pools: steady
