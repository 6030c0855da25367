--TEST--
A callback is called even if freeing the one before it throws
--FILE--
<?php

require __DIR__ . '/../stopping/stopping.inc';

$pool = new TaskPool\Pool(1);
$future = $pool->submit('time');
$future->await();
$bomb = new OnDestruct(fn () => throw new LogicException('destructor'));
$future->onDone(fn () => print($bomb ? "first\n" : ''));
unset($bomb);
$future->onDone(fn () => print("second\n"));
show_thrown($pool->dispatch(...));
?>
--EXPECT--
first
second
LogicException: destructor
