--TEST--
The harness reports leaks in either heap and in native memory, but not a one-off allocation
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/harness.inc';

class Pins
{
    public static $kept = [];
}

check_task('pinned closure', function () {
    Pins::$kept[] = static fn () => 1;
});
check_shape('kept channels', fn () => Pins::$kept[] = new Channel());
check_shape('one-off', fn (Pool $pool, int $number) => $pool->submit(function () use ($number) {
    Pins::$kept[0] ??= $number === 700 ? str_repeat('x', 100_000) : null;
})->await());
?>
--EXPECTF--
pinned closure: LEAKS
  worker heap: %d bytes in the first window, %d in the second
%Akept channels: LEAKS
  submitter heap: %d bytes in the first window, %d in the second
  total: %d bytes in the first window, %d in the second
  channels: %d bytes in the first window, %d in the second
%Aone-off: steady
