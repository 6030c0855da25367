--TEST--
A stop that lands as a lazy proxy's factory returns leaks no object
--SKIPIF--
<?php

PHP_VERSION_ID >= 80400 || exit('skip needs lazy objects');
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/stopping.inc';

final class Real
{
    public static ?WeakReference $last = null;
    public int $value = 1;
    public bool $same;
}

$pool = new Pool(1);
for ($leaked = 0, $round = 0; $round < 10; $round++) {
    $future = start($pool, function (Channel $started) {
        $text = str_repeat('x', 1 << 18);
        $copy = strrev($text);
        // The comparison takes nearly all the time, and the first look for interrupts after it follows the return.
        $factory = function () use ($text, $copy) {
            Real::$last = WeakReference::create($real = new Real());
            $real->same = $text === $copy;
            return $real;
        };
        for ($started->send(true); true;) {
            $proxy = (new ReflectionClass(Real::class))->newLazyProxy($factory);
            $value = $proxy->value;
        }
    });
    usleep(1000);
    $future->cancel();
    $leaked += $pool->submit(fn () => (int) (bool) Real::$last?->get())->await();
}
echo "$leaked leaked\n";
?>
--EXPECT--
0 leaked
