--TEST--
select(), await_all(), as_completed() and onDone() do not leak
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/harness.inc';

$task = fn () => [1];
$silent = new Channel();
check_shape('select', fn (Pool $pool) => TaskPool\select([$silent, $pool->submit($task)], 600));
check_shape('await_all', fn (Pool $pool) => TaskPool\await_all([$pool->submit($task), $pool->submit($task)]));
check_shape('as_completed', function (Pool $pool) use ($task) {
    iterator_to_array(TaskPool\as_completed([$pool->submit($task), $pool->submit($task)]));
});
check_shape('onDone', function (Pool $pool) use ($task) {
    $future = $pool->submit($task);
    $future->onDone(fn () => $future->await());
    $readable = [$pool->completionStream()];
    stream_select($readable, $none, $none, null);
    $pool->dispatch();
    $future->await();
});
?>
--EXPECT--
select: steady
await_all: steady
as_completed: steady
onDone: steady
