--TEST--
A $progress closure is called while the items run, and once at the end
--FILE--
<?php

use TaskPool\{Channel, Pool};

require __DIR__ . '/gate.inc';

$pool = new Pool(2);
$flows = [
    'map' => fn ($task, $items, $progress) => $pool->map($task, $items, 1, $progress),
    'stream' => fn ($task, $items, $progress) => iterator_to_array($pool->stream($task, $items, true, 1, $progress)),
    'settle' => fn ($task, $items, $progress) => iterator_to_array($pool->settle($task, $items, progress: $progress)),
    'reduce' => fn ($task, $items, $progress) => $pool->reduce($task, 'max', $items, null, 1, $progress),
];
foreach ($flows as $name => $flow) {
    /* The last item ends only after two reports that all the others have. */
    $gate = new Channel();
    $reports = [];
    $task = fn ($n) => $n === 5 ? $gate->recv() + $gate->recv() : $n;
    $flow($task, range(1, 5), function (...$report) use ($gate, &$reports) {
        $reports[] = $report;
        $report[0] === 4 && $gate->send(1);
    });
    $sorted = $reports;
    sort($sorted);
    echo $name, ': ', json_encode([$sorted === $reports, ...array_slice($reports, -3)]), "\n";
}

echo "-- totals\n";
$channel = new Channel();
$channel->send(1);
$channel->close();
foreach ([[], new ArrayObject([1, 2]), (fn () => yield from [1, 2, 3])(), $channel] as $items) {
    $pool->map('abs', $items, progress: function (int $done, ?int $total) use (&$last) {
        $last = [$done, $total];
    });
    show($last);
}

echo "-- at most ten reports a second\n";
$count = 0;
$start = hrtime(true);
$pool->map('abs', range(1, 5000), 1, function () use (&$count) {
    $count++;
});
show($count <= 1 + (hrtime(true) - $start) / 1e8);

echo "-- failures\n";
$last = null;
$futures = $pool->settle(fn ($n) => intdiv(1, $n), [1, 0], progress: function (...$report) use (&$last) {
    $last = $report;
});
show_thrown(iterator_to_array($futures)[1]->await(...));
show($last);
$never = new Channel();
foreach ($flows as $flow) {
    show_thrown(fn () => $flow(fn () => $never->recv(), [1, 2, 3], fn () => throw new DomainException('enough')));
}
show($pool->map('abs', [-1]));
show_thrown(fn () => $pool->map('abs', [1], progress: 'strlen'));
show_thrown(fn () => $pool->stream('abs', [1], progress: fn ($done, $total, $more) => 1));

echo "-- a stream that its own closure refers to is collected\n";
$owner = new stdClass();
$owner->stream = $pool->stream('abs', [1], progress: fn () => $owner);
$weak = WeakReference::create($owner);
unset($owner);
gc_collect_cycles();
show($weak->get());
?>
--EXPECT--
map: [true,[4,5],[4,5],[5,5]]
stream: [true,[4,5],[4,5],[5,5]]
settle: [true,[4,5],[4,5],[5,5]]
reduce: [true,[4,5],[4,5],[5,5]]
-- totals
[0,0]
[2,2]
[3,null]
[1,null]
-- at most ten reports a second
true
-- failures
DivisionByZeroError: Division by zero
[2,2]
DomainException: enough
DomainException: enough
DomainException: enough
DomainException: enough
[1]
TypeError: TaskPool\Pool::map(): Argument #4 ($progress) must be of type Closure|bool, string given
ValueError: TaskPool\Pool::stream(): Argument #5 ($progress) is called with 2 arguments, but requires 3
-- a stream that its own closure refers to is collected
null
