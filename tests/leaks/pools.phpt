--TEST--
Pools that are made and dropped, in a script or in a task, leave nothing behind
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/harness.inc';

$useAPool = fn () => (new Pool(1))->submit(fn () => 1)->await();
check_shape('dropped pools', $useAPool, window: SHORT_WINDOW);
check_shape('nested pools', fn (Pool $pool) => $pool->submit($useAPool)->await(), window: SHORT_WINDOW);
$fail = fn () => [$pool = new Pool(1), throw new LogicException()];
check_shape('pools of failed tasks', function (Pool $pool) use ($fail) {
    expect_thrown(LogicException::class, $pool->submit($fail)->await(...));
}, window: SHORT_WINDOW);
?>
--EXPECT--
dropped pools: steady
nested pools: steady
pools of failed tasks: steady
