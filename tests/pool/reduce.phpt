--TEST--
reduce() folds in the items' order, with $initial first and once, whatever the batches are
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

use function TaskPool\worker_id;

require __DIR__ . '/gate.inc';

function join_texts(string $left, string $right)
{
    return $left . $right;
}

$pool = new Pool(3);
$items = range(1, 3000);
$text = fn (int $n) => ($n % 700 ? '' : usleep(5000)) . "$n,";
$expected = 'start ' . implode(',', $items) . ',';
foreach ([null, 1, 7, 5000] as $size) {
    show([
        $pool->reduce($text, 'join_texts', $items, 'start ', $size) === $expected,
        $pool->reduce($text, fn ($a, $b) => $a . $b, (fn () => yield from $items)(), 'start ', $size) === $expected,
    ]);
}
show($pool->reduce(new Task(fn ($n) => [$n], timeout: 60), 'array_merge', ['x' => 1, 'y' => 2, 'z' => 3]));
$channel = new Channel();
array_map($channel->send(...), [3, 9, 4]);
$channel->close();
show($pool->reduce('abs', max(...), $channel));

echo "-- few items, and null results\n";
$never = fn () => throw new LogicException();
show([$pool->reduce('abs', $never, []), $pool->reduce('abs', $never, [], 0), $pool->reduce('abs', $never, [-5])]);
show($pool->reduce(fn () => null, fn ($a, $b) => ($a ?? 1) + ($b ?? 1), range(1, 100), batchSize: 8));

echo "-- workers fold their own batches\n";
$count = fn ($a, $b) => $a + $b + (int) (worker_id() === null);
show((new Pool(1))->reduce(fn () => 0, $count, range(1, 100), batchSize: 100));

echo "-- \$combine can write to its first argument without a copy, and \$initial stays as it was\n";
$initial = range(1, 100_000);
$append = function (array $all, array $more) {
    $before = memory_get_usage();
    $all[] = $more[0];
    $GLOBALS['copies'] = ($GLOBALS['copies'] ?? 0) + (int) (memory_get_usage() - $before > 1_000_000);
    return $all;
};
show([count($pool->reduce(fn ($n) => [$n], $append, range(1, 20), $initial, 1)), count($initial), $copies <= 1]);

echo "-- \$around runs for each item, and Stats counts items\n";
$pool = new Pool(2, context: fn () => 10, around: fn ($task, $factor) => $task() * $factor);
show($pool->reduce('abs', fn ($a, $b) => $a + $b, range(1, 1000)));
show_counts($pool);
?>
--EXPECT--
[true,true]
[true,true]
[true,true]
[true,true]
[1,2,3]
9
-- few items, and null results
[null,0,5]
100
-- workers fold their own batches
0
-- $combine can write to its first argument without a copy, and $initial stays as it was
[100020,100000,true]
-- $around runs for each item, and Stats counts items
5005000
pending 0, running 0, completed 1000, failed 0, cancelled 0
