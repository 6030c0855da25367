--TEST--
Workers that die or start afresh leave nothing behind
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Local;
use TaskPool\Pool;
use TaskPool\Shared;
use TaskPool\Task;
use TaskPool\WorkerError;

require __DIR__ . '/harness.inc';

function check_death(string $name, Closure|Task $task, Pool $pool = new Pool(1))
{
    $shape = fn (Pool $pool) => expect_thrown(WorkerError::class, $pool->submit($task, new Channel())->await(...));
    check_shape($name, $shape, $pool, SHORT_WINDOW);
}

check_death('exit', function () {
    exit(3);
});
check_death('memory limit', new Task(fn () => str_repeat('x', 1 << 26), memoryLimit: 1 << 20));
$mapping = new Pool(1);
check_death('fatal error in a map()', function () use ($mapping) {
    $mapping->map(new Task('abs', label: 'an item'), (fn () => yield eval('class stdClass {}'))());
}, $mapping);

$table = new Shared(range(1, 100));
$local = new Local(fn () => $table->get());
$task = fn () => count($local->get());
$recycling = new Pool(1, bootstrap: fn () => 1, maxTasksPerWorker: 2, teardown: fn () => 1);
/* Ends on a fresh worker, so that the task which takes a reading does not start a renewal beside it. */
check_shape('maxTasksPerWorker', function (Pool $pool) use ($task) {
    for ($restarts = $pool->stats()->restarts; $pool->stats()->restarts === $restarts;) {
        $pool->submit($task)->await();
    }
}, $recycling, SHORT_WINDOW);
check_shape('reload', fn (Pool $pool) => [$pool->reload(), $pool->submit($task)->await()], window: SHORT_WINDOW);
?>
--EXPECT--
exit: steady
memory limit: steady
fatal error in a map(): steady
maxTasksPerWorker: steady
reload: steady
