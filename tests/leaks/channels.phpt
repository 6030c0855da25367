--TEST--
Channels do not leak, nor do values left in them
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\ClosedException;
use TaskPool\Pool;
use TaskPool\TimeoutException;

require __DIR__ . '/harness.inc';

check_shape('echo', function (Pool $pool) {
    $channel = new Channel(0);
    $future = $pool->submit(fn () => iterator_to_array($channel));
    $channel->send([new stdClass(), fn () => 1]);
    $channel->close();
    $future->await();
});
check_shape('unread values', function (Pool $pool) {
    $channel = new Channel();
    $pool->submit(fn () => $channel->send([str_repeat('x', 500), new Channel()]))->await();
});
check_task('failed sends', function (Channel $full) {
    expect_thrown(TimeoutException::class, fn () => $full->send(str_repeat('x', 500), 0));
    $closed = new Channel();
    $closed->close();
    expect_thrown(ClosedException::class, fn () => $closed->send(str_repeat('x', 500)));
}, new Channel(0));
?>
--EXPECT--
echo: steady
unread values: steady
failed sends: steady
