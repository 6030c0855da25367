--TEST--
close() and dropping a pool finish the queued tasks, and stats() counts every task
--FILE--
<?php

use TaskPool\Backend;
use TaskPool\Pool;

require __DIR__ . '/gate.inc';

$pool = new Pool(1);
show([$pool->isClosed(), $pool->stats()->workers, $pool->stats()->restarts]);
show($pool->stats()->backend === (uses_threads() ? Backend::Threads : Backend::Processes));
$gate = occupy($pool);
$futures = [$pool->submit('abs', -1), $pool->submit('intdiv', 1, 0), $pool->submit('time')];
show_counts($pool);
$futures[2]->cancel();
$gate->close();
$pool->close();
$pool->close();
show([$pool->isClosed(), $futures[0]->isDone(), $futures[0]->await()]);
show_thrown($futures[1]->await(...));
show_counts($pool);
show_thrown(fn () => $pool->submit('time'));
show_thrown(fn () => $pool->trySubmit('time'));
show_thrown(fn () => $pool->map('abs', [1]));
show_thrown(fn () => $pool->stream('abs', [1])->current());
show_thrown(fn () => $pool->broadcast('time'));

$pool = new Pool(1);
$futures = array_map(fn ($number) => $pool->submit('abs', $number), range(1, 50));
unset($pool);
show([$futures[49]->isDone(), $futures[49]->await()]);

$pool = new Pool(1);
$pool->submit('usleep', 10_000);
$pool->submit(fn () => print("ran after the end of the script\n"));
?>
--EXPECTF--
[false,1,0]
true
pending 3, running 1, completed 0, failed 0, cancelled 0
[true,true,1]
DivisionByZeroError: Division by zero
pending 0, running 0, completed 2, failed 1, cancelled 1
TaskPool\ClosedException: %s
TaskPool\ClosedException: %s
TaskPool\ClosedException: %s
TaskPool\ClosedException: %s
TaskPool\ClosedException: %s
[true,50]
ran after the end of the script
