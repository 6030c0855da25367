--TEST--
map() keeps keys and order, over arrays and iterators
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/gate.inc';

function pairs()
{
    yield 'b' => 1;
    yield 7 => 2;
    yield 'b' => 3;
}

$pool = new Pool(2);
$double = fn ($number) => 2 * $number;
$sparse = [5 => 1, 'x' => 2, 0 => 3, 9 => 4];
unset($sparse[0]);
foreach ([[], $sparse, pairs(), new ArrayObject(['k' => 4]), new EmptyIterator()] as $items) {
    show($pool->map($double, $items));
}
foreach ([null, 1, 7, PHP_INT_MAX] as $batchSize) {
    show($pool->map($double, range(1, 3000), $batchSize) === range(2, 6000, 2));
}
show($pool->map('strtoupper', ['a', 'b']));
show($pool->map(fn (...$all) => $all, [[1, 2], null]));
show((new Pool(1, queueSize: 1))->map($double, range(1, 5), 1));
show_thrown(fn () => $pool->map($double, [1], 0));
show_thrown(fn () => $pool->map($double, ['fine' => 1, 'bad' => [STDIN]]));
?>
--EXPECTF--
[]
{"5":2,"x":4,"9":8}
{"b":6,"7":4}
{"k":8}
[]
true
true
true
true
["A","B"]
[[[1,2]],[null]]
[2,4,6,8,10]
ValueError: TaskPool\Pool::map(): Argument #3 ($batchSize) %s
TaskPool\TransferError: $items['bad'][0] cannot be transferred: it is a resource (stream). Make it in the worker %s
