--TEST--
A pool through Redis spreads tasks, sends blobs once, cancels, takes turns, and drains
--SKIPIF--
<?php

require __DIR__ . '/redis.inc';
skip_without_redis();
?>
--FILE--
<?php

use TaskPool\{Shared, Task};

require __DIR__ . '/redis.inc';

function bytes_received(Queue $queue)
{
    return (int) explode('total_net_input_bytes:', $queue->call('INFO', 'stats'))[1];
}

$queue = new Queue();
[$first, $second] = [$queue->serve(), $queue->serve()];
$pool = $queue->connect();
echo $pool->stats()->workers, ' workers, ', array_sum($pool->map(fn (int $n) => 3 * $n, range(1, 5000))), "\n";
echo $pool->submit('strtoupper', $pool->submit(fn () => 'input'))->await(), ' ';
echo $pool->submit(fn () => fn () => 'back')->await()(), "\n";
echo strlen($pool->submit('strrev', str_repeat('x', 5_000_000))->await()), "\n";

echo "-- short tasks do not make a server keep tasks behind a long one\n";
$short = fn () => array_map(fn () => $pool->submit('abs', 1), range(1, 1000));
$before = $short();
$blockers = [$pool->submit($queue->blocker('a'))];
$after = $short();
echo array_sum(TaskPool\await_all([...$before, ...$after], 20)), ' ';
$blockers[] = $pool->submit($queue->blocker('a'));
$queue->runs('a', 2);
echo count(array_unique(file("$queue->folder/a"))), " servers\n";

echo "-- priorities order one client's tasks, and clients take turns\n";
$other = $queue->connect();
$submit = fn ($pool, string $word, int $priority = 0) => $pool->submit(
    new Task(fn (string $file) => file_put_contents($file, "$word ", FILE_APPEND) + usleep(3000), priority: $priority),
    "$queue->folder/order",
);
$futures = [$submit($pool, 'low', PHP_INT_MIN), $submit($pool, 'plain'), $submit($pool, 'high', PHP_INT_MAX)];
$submit($pool, 'never')->cancel();
$stats = $pool->stats();
echo "$stats->running running, $stats->pending pending\n";
$futures[] = $submit($other, 'other');
$other->stats();
$blockers[0]->cancel();
TaskPool\await_all($futures);
echo rtrim(file_get_contents("$queue->folder/order")), ', ';
echo file_exists("$queue->folder/a.ended") ? 'stopped' : 'runs', "\n";
$queue->release('a');
$blockers[1]->await();

echo "-- a Shared value is stored once for all clients and servers\n";
$text = str_repeat('shared', 200_000);
$before = bytes_received($queue);
foreach ([$pool, $pool, $other] as $each) {
    $shared = new Shared($text);
    echo array_sum($each->map(fn () => strlen($shared->get()), range(1, 20), batchSize: 1)), ' ';
}
echo intdiv(bytes_received($queue) - $before, strlen($text)), "\n";

echo "-- a server finishes its task after SIGTERM, and servers join and leave during a map\n";
$blockers = [$pool->submit($queue->blocker('b')), $pool->submit($queue->blocker('b'))];
$queue->runs('b', 2);
$first->signal(15);
wait_until(fn () => $pool->stats()->workers === 1);
$queue->release('b');
echo implode(' ', TaskPool\await_all($blockers)), ' ', $first->finish(), "\n";
$items = (function () use ($queue, $second, &$third) {
    yield from range(1, 100);
    $third = $queue->serve();
    $second->signal(15);
    yield from range(101, 200);
    echo $second->finish(), "\n";
    yield 201;
})();
$results = iterator_to_array($pool->stream(fn (int $number) => [$number, usleep(100)], $items), false);
var_dump(array_column($results, 0) === range(1, 201));

echo "-- the tasks of a script that ends run on, and those of one that fails are cancelled\n";
$holder = $pool->submit($queue->blocker('c'));
$queue->runs('c');
echo $queue->client("\$pool->submit(fn () => throw new LogicException('unheard'));")->finish(), "\n";
echo $queue->client("\$pool->submit('touch', '$queue->folder/never'); throw new Exception();")->finish(), "\n";
$queue->release('c');
echo $third->line(), "\n";
$pool->submit('abs', 1)->await();
var_dump(file_exists("$queue->folder/never"));
echo $queue->status()['rejected'], " rejected\n";
?>
--EXPECTF--
2 workers, 37507500
INPUT back
5000000
-- short tasks do not make a server keep tasks behind a long one
2000 2 servers
-- priorities order one client's tasks, and clients take turns
2 running, 3 pending
high other plain low, stopped
-- a Shared value is stored once for all clients and servers
24000000 24000000 24000000 1
-- a server finishes its task after SIGTERM, and servers join and leave during a map
released released status 0
status 0
bool(true)
-- the tasks of a script that ends run on, and those of one that fails are cancelled
status 0
status 255
%Staskpool: a task whose client had dropped its pool (%s) failed: LogicException: unheard%S
bool(false)
0 rejected
