--TEST--
A task can use its own pool in every way of submitting and waiting, with one worker or more
--FILE--
<?php

use TaskPool\{Channel, Pool};

require __DIR__ . '/../support/helpers.inc';

function fibonacci(Pool $pool, int $n)
{
    if ($n < 2) {
        return $n;
    }
    $first = $pool->submit('fibonacci', $pool, $n - 1);
    $second = $pool->submit('fibonacci', $pool, $n - 2);
    return $first->await() + $second->await();
}

function spread(Pool $pool, Channel $leaves, int $depth)
{
    if ($depth === 0) {
        return $leaves->send(1);
    }
    $pool->submit('spread', $pool, $leaves, $depth - 1);
    $pool->submit('spread', $pool, $leaves, $depth - 1);
}

foreach ([1, 3] as $workers) {
    $pool = new Pool($workers, queueSize: 1);
    echo $pool->submit('fibonacci', $pool, 12)->await(), ' in ', $pool->stats()->completed, " tasks\n";
    echo json_encode($pool->submit(function () use ($pool) {
        $double = fn ($n) => 2 * $n;
        $three = fn () => ['a' => $pool->submit($double, 1), $pool->submit($double, 2), $pool->trySubmit($double, 3)];
        $completed = array_map(fn ($future) => $future->await(), iterator_to_array(TaskPool\as_completed($three())));
        sort($completed);
        return [
            array_sum($pool->map($double, range(1, 1000))),
            iterator_to_array($pool->stream($double, (fn () => yield from ['x' => 1, 'y' => 2])())),
            array_map(fn ($future) => $future->await(), iterator_to_array($pool->settle($double, [5]))),
            $pool->reduce($double, fn ($a, $b) => $a + $b, range(1, 100)),
            $pool->map(fn ($row) => $pool->map($double, $row), [[1, 2], [3]]),
            TaskPool\await_all($three()),
            $completed,
            TaskPool\select(['only' => $pool->submit($double, 4)]),
            $pool->submit($double, 5)->await(30.0),
            $pool->stats()->workers,
            $pool->isClosed(),
        ];
    })->await()), "\n";

    $leaves = new Channel();
    $pool->submit('spread', $pool, $leaves, 6);
    $pool->close();
    echo count($leaves), " leaves before close() returned\n";
}

/* The two children can meet only if a closed pool keeps its idle workers for them. */
$pool = new Pool(3);
[$meeting, $log] = [new Channel(0), new Channel()];
$pool->submit(function () use ($pool, $meeting, $log) {
    usleep(100_000);
    $pool->submit(fn () => $meeting->send('they met'));
    $pool->submit(fn () => $log->send($meeting->recv()));
});
$pool->close();
echo $log->recv(0), "\n";
?>
--EXPECTF--
144 in 465 tasks
[1001000,{"x":2,"y":4},[10],10100,[[2,4],[6]],{"a":2,"0":4,"1":6},[2,4,6],"only",10,1,false]
64 leaves before close() returned
144 in 465 tasks
[1001000,{"x":2,"y":4},[10],10100,[[2,4],[6]],{"a":2,"0":4,"1":6},[2,4,6],"only",10,3,false]
64 leaves before close() returned
they met
