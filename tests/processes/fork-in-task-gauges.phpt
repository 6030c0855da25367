--TEST--
What a task's forked process frees is not taken off the worker's memory gauges
--SKIPIF--
<?php

if (!extension_loaded('pcntl') || !extension_loaded('posix')) {
    exit('skip needs pcntl and posix');
}
?>
--FILE--
<?php

require __DIR__ . '/processes.inc';

$pool = process_pool(2);
var_dump($pool->submit(function () use ($pool) {
    $futures = array_map(fn ($n) => $pool->submit(fn () => $n), range(1, 50));
    array_map(fn ($future) => $future->await(), $futures);
    $before = TaskPool\memory()['scheduler']->used;
    if (($child = pcntl_fork()) === 0) {
        $futures = null;
        posix_kill(getmypid(), SIGKILL);
    }
    pcntl_waitpid($child, $status);
    return TaskPool\memory()['scheduler']->used - $before;
})->await(30));
?>
--EXPECT--
int(0)
