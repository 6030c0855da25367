--TEST--
await_all() keeps the keys, and throws the first failure without waiting for the rest
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/gate.inc';

$pool = new Pool(2);
$other = new Pool(1);
$twice = $pool->submit('abs', -2);
show(TaskPool\await_all(['x' => $twice, 4 => $other->submit('abs', -1), 'again' => $twice]));
show(TaskPool\await_all((fn () => yield 'key' => $twice)()));
show(TaskPool\await_all([]));

$gate = new Channel();
$blocked = $pool->submit(fn () => $gate->recv());
show_thrown(fn () => TaskPool\await_all([$blocked, $pool->submit('intdiv', 1, 0)]));
show_thrown(fn () => TaskPool\await_all([$twice, $blocked], 0.001));
show_thrown(fn () => TaskPool\await_all([$twice, 5]));
$gate->send('went on');
show(TaskPool\await_all([$blocked]));
?>
--EXPECTF--
{"x":2,"4":1,"again":2}
{"key":2}
[]
DivisionByZeroError: Division by zero
TaskPool\TimeoutException: %s
TypeError: %s
["went on"]
