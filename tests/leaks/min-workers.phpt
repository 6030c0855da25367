--TEST--
Workers that start for a task and end when idle leak nothing
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/harness.inc';

check_shape('start and end', function (Pool $pool) {
    $pool->submit(fn ($text) => strrev($text), 'text')->await();
    wait_until(fn () => $pool->stats()->workers === 0);
}, new Pool(1, minWorkers: 0, idleTimeout: 0), SHORT_WINDOW);
check_shape('tasks', fn (Pool $pool) => $pool->submit('time')->await(), new Pool(2, minWorkers: 1));
?>
--EXPECT--
start and end: steady
tasks: steady
