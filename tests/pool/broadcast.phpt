--TEST--
broadcast() runs once in every worker, and worker_id() tells them apart
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/gate.inc';

class Tally
{
    public static $count = 0;
}

$pool = new Pool(3);
show([TaskPool\worker_id(), $pool->broadcast('TaskPool\worker_id')]);
$pool->broadcast(fn ($step) => Tally::$count += $step, step: 5);
show([Tally::$count, $pool->broadcast(fn () => ++Tally::$count)]);
show_thrown(fn () => $pool->broadcast(fn () => TaskPool\worker_id() === 1 ? throw new LogicException('one') : 0));
show($pool->submit(fn () => (new Pool(2))->broadcast('TaskPool\worker_id'))->await());
show((new Pool())->stats()->workers >= 1);
?>
--EXPECT--
[null,[0,1,2]]
[0,[6,6,6]]
LogicException: one
[0,1]
true
