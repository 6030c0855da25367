--TEST--
With a waiter, every wait suspends only its fiber, from {main} too
--SKIPIF--
<?php

require __DIR__ . '/../support/needs-libraries.inc';
?>
--FILE--
<?php

use Revolt\EventLoop;
use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/revolt.inc';

// Each wait can end only after a timer of the loop has closed the gate.
$waits = [
    'await' => fn ($pool, $task) => $pool->submit($task, 1)->await(),
    'await_all' => fn ($pool, $task) => TaskPool\await_all([$pool->submit($task, 1), $pool->submit($task, 2)]),
    'as_completed' => fn ($pool, $task) => TaskPool\as_completed(['k' => $pool->submit($task, 1)])->key(),
    'select' => fn ($pool, $task) => TaskPool\select([new Channel(), $pool->submit($task, 1)]),
    'map' => fn ($pool, $task) => $pool->map($task, [1, 2]),
    'stream' => fn ($pool, $task) => iterator_to_array($pool->stream($task, [1, 2])),
    'settle' => fn ($pool, $task) => count(iterator_to_array($pool->settle($task, [1, 2]))),
    'reduce' => fn ($pool, $task) => $pool->reduce($task, fn ($a, $b) => $a + $b, [1, 2]),
    'broadcast' => fn ($pool, $task) => $pool->broadcast($task, 1),
    'full queue' => fn ($pool, $task) => count(array_map(fn ($n) => $pool->submit($task, $n), range(1, 5))),
    'reload' => fn ($pool, $task) => [$pool->submit($task, 1), $pool->reload(wait: true)][0]->await(),
    'close' => fn ($pool, $task) => [$pool->submit($task, 1), $pool->close()][0]->isDone(),
];
foreach ($waits as $name => $wait) {
    $results = [];
    $pool = new Pool(1, queueSize: 2);
    foreach ([false, true] as $isInFiber) {
        $pool = $name === 'close' ? new Pool(1) : $pool;
        $gate = new Channel();
        $task = fn ($number) => $number + iterator_count($gate);
        EventLoop::delay($name === 'close' ? 0.15 : 0.005, fn () => $gate->close());
        $results[] = json_encode($isInFiber ? in_fibers(fn () => $wait($pool, $task))[0] : $wait($pool, $task));
    }
    echo $name, ': ', implode(' ', $results), "\n";
}

echo "-- channels between fibers\n";
foreach ([0, 1] as $capacity) {
    $channel = new Channel($capacity);
    show_json(in_fibers(
        fn () => iterator_to_array($channel, false),
        fn () => [array_map($channel->send(...), [1, 2, 3]), $channel->close()],
    )[0]);
}

echo "-- timeouts\n";
$pool = new Pool(1);
$silent = new Channel(0);
$future = $pool->submit(fn () => $silent->recv());
$timed = [
    fn () => $future->await(0.1),
    fn () => TaskPool\await_all([$future], 0.1),
    fn () => TaskPool\select([$future], 0.1),
    fn () => (new Channel())->recv(0.1),
    fn () => (new Channel(0))->send(1, 0.1),
];
foreach ($timed as $wait) {
    EventLoop::queue(fn () => print('the loop ran; '));
    show_thrown($wait);
}
$silent->send(1);
$future->await();

echo "-- an idle pool leaves nothing in the loop\n";
show_json(EventLoop::getIdentifiers());
EventLoop::run();
?>
--EXPECTF--
await: 1 1
await_all: [1,2] [1,2]
as_completed: "k" "k"
select: 1 1
map: [1,2] [1,2]
stream: [1,2] [1,2]
settle: 2 2
reduce: 3 3
broadcast: [1] [1]
full queue: 5 5
reload: 1 1
close: true true
-- channels between fibers
[1,2,3]
[1,2,3]
-- timeouts
the loop ran; TaskPool\TimeoutException: %s
the loop ran; TaskPool\TimeoutException: %s
the loop ran; TaskPool\TimeoutException: %s
the loop ran; TaskPool\TimeoutException: %s
the loop ran; TaskPool\TimeoutException: %s
-- an idle pool leaves nothing in the loop
[]
