--TEST--
reduce() reads a generator in constant memory
--FILE--
<?php

require __DIR__ . '/gate.inc';

function numbers(int $count, int &$peak)
{
    for ($n = 1; $n <= $count; $n++) {
        if ($n % 5000 === 1) {
            $gauges = TaskPool\memory();
            $peak = max($peak, memory_get_usage() + $gauges['arguments']->used + $gauges['results']->used);
        }
        yield $n;
    }
}

$pool = new TaskPool\Pool(2);
$add = fn ($a, $b) => $a + $b;
$short = $long = 0;
show($pool->reduce('abs', $add, numbers(10_000, $short)));
show($pool->reduce('abs', $add, numbers(200_000, $long)));
show($long - $short < 100_000);
?>
--EXPECT--
50005000
20000100000
true
