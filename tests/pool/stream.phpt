--TEST--
stream() yields in order or as items end, with the keys of its source
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/gate.inc';

function odd_keys()
{
    yield 'a' => 1;
    yield 'a' => 2;
    yield [1.5] => 3;
}

$pool = new Pool(2);
foreach ($pool->stream(fn ($item) => -$item, odd_keys()) as $key => $value) {
    show([$key, $value]);
}

$gate = new Channel();
$items = ['slow' => true, 'quick' => false];
foreach ($pool->stream(fn ($waits) => $waits ? $gate->recv() : 0, $items, false, 1) as $key => $value) {
    echo "$key\n";
    $gate->send(1);
}

show_thrown(function () use ($pool) {
    foreach ($pool->stream(fn ($item) => intdiv(6, $item), [1, 2, 0, 3]) as $value) {
        echo "$value\n";
    }
});
show(array_sum(iterator_to_array($pool->stream('abs', $pool->stream(fn ($item) => -$item, range(1, 1000))))));
show(iterator_to_array((new Pool(1))->stream('abs', [-1, -2])));
?>
--EXPECT--
["a",-1]
["a",-2]
[[1.5],-3]
quick
slow
6
3
DivisionByZeroError: Division by zero
500500
[1,2]
