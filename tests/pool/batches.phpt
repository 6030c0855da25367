--TEST--
Items of a batch share captures and static variables, and are counted one by one
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/gate.inc';

$pool = new Pool(1);
$count = function () {
    static $calls = 0;
    return ++$calls;
};
show($pool->map($count, range(1, 4), 1));
$calls = $pool->map($count, range(1, 600), 3);
show(max($calls));
show(max($pool->map($count, range(1, 5000))) > 3);
show_counts($pool);

$seen = new ArrayObject();
show(max($pool->map(fn ($item) => count($seen) + ($seen[] = 1), range(1, 600), 3)));
show(count($seen));
?>
--EXPECT--
[1,1,1,1]
3
true
pending 0, running 0, completed 5604, failed 0, cancelled 0
3
0
