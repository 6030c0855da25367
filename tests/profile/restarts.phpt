--TEST--
Sampling goes on across recycling, reload() and a worker's death
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/profile.inc';

$pool = new TaskPool\Pool(1, maxTasksPerWorker: 2);
$profiler = TaskPool\Profiler::start($pool, 0.001);
$rounds = rounds_for(0.1);
$pool->map('abs', [1, 2], batchSize: 1);
$pool->submit('spin', $rounds)->await();
$pool->reload();
$pool->submit('light', $rounds)->await();
try {
    $pool->submit(function () {
        exit(3);
    })->await();
} catch (TaskPool\WorkerError) {
    $pool->submit('heavy', $rounds)->await();
}
$pool->close();
$profile = $profiler->stop();
foreach (['spin', 'light', 'heavy'] as $task) {
    expect_between($task, samples($profile, "/^$task\b/"), 20, INF);
}
?>
--EXPECT--
spin: ok
light: ok
heavy: ok
