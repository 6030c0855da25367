--TEST--
Pools that are made and dropped, in a script or in a task, leave nothing behind
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/harness.inc';

$useAPool = fn () => (new Pool(1))->submit(fn () => 1)->await();
check_shape('dropped pools', $useAPool, window: SHORT_WINDOW);
check_shape('nested pools', fn (Pool $pool) => $pool->submit($useAPool)->await(), window: SHORT_WINDOW);
?>
--EXPECT--
dropped pools: steady
nested pools: steady
