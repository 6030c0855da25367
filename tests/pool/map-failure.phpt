--TEST--
The first failure of a map() is thrown and cancels the rest
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/gate.inc';

function failing_source()
{
    yield 1;
    throw new RuntimeException('source');
}

$pool = new Pool(2);
$never = new Channel();
$failFirst = fn ($item) => $item ? $never->recv() : throw new LogicException('first');
show_thrown(fn () => $pool->map($failFirst, range(0, 99)));
$failSecond = fn ($item) => $item === 1 ? throw new LogicException('second') : $never->recv();
show_thrown(fn () => $pool->map($failSecond, range(0, 99), 1));
show_thrown(fn () => $pool->map('abs', failing_source()));
show_thrown(fn () => $pool->map(fn ($item) => $item ? STDIN : 0, [0, 1]));
show($pool->broadcast(fn () => 'free'));
?>
--EXPECTF--
LogicException: first
LogicException: second
RuntimeException: source
TaskPool\TransferError: $result cannot be transferred: it is a resource (stream). Return plain data %s [task: %s, item: %s]
["free","free"]
