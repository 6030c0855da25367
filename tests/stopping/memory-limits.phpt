--TEST--
A Task's memory limit counts what the task adds, goes by item, and ends with the task
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/stopping.inc';

const MB = 1 << 20;

function allocate(int $megabytes)
{
    return strlen(str_repeat('x', $megabytes * MB)) / MB;
}

$pool = new Pool(1);
$limited = new Task('allocate', memoryLimit: 4 * MB);
$pool->submit(fn () => strlen($GLOBALS['kept'] = str_repeat('x', 8 * MB)))->await();
echo 'on top of a large heap: ', outcome($pool->submit($limited, 1)), "\n";
echo 'the next task: ', outcome($pool->submit('allocate', 8)), "\n";
show_thrown(fn () => $pool->submit($limited, 16)->await());
show_thrown(fn () => $pool->submit(new Task(function () {
    for ($rows = []; true;) {
        $rows[] = new stdClass();
    }
}, memoryLimit: MB))->await());

$keeping = new Task(fn (int $n) => strlen($GLOBALS["kept$n"] = str_repeat('x', MB)) / MB, memoryLimit: 3 * MB);
echo 'by item: ', array_sum($pool->map($keeping, range(1, 6), 6)), "\n";
echo implode(' ', array_map(outcome(...), iterator_to_array($pool->settle($limited, [1, 16, 2], batchSize: 3)))), "\n";
echo $pool->stats()->restarts, "\n";

$pieces = fn (int $megabytes) => str_split(str_repeat('x', $megabytes * MB), 1000);
$pool->map(fn () => count($pieces(20)), range(1, 3));
$holding = new Task(function () {
    for ($rows = []; count($rows) < 10_000;) {
        $rows[] = str_pad(count($rows), 1000);
    }
    spin();
}, timeout: 20, memoryLimit: MB);
echo 'in what earlier tasks left empty: ', outcome($pool->submit($holding)), "\n";
?>
--EXPECTF--
on top of a large heap: 1
the next task: 8
TaskPool\WorkerError: %SAllowed memory size %s (the task's memory limit is 4194304 bytes) [task: %s]
TaskPool\WorkerError: %SAllowed memory size %s (the task's memory limit is 1048576 bytes) [task: %s]
by item: 6
1 WorkerError 2
3
in what earlier tasks left empty: WorkerError
