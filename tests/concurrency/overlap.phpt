--TEST--
A worker runs as many tasks at once as its concurrency allows, and no more
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

final class Running
{
    public static int $now = 0;
    public static int $most = 0;
}

$pool = new Pool(1, concurrency: 20);
$gate = new Channel();
$futures = array_map(fn () => $pool->submit(fn () => $gate->recv()), range(1, 25));
wait_until(fn () => $pool->stats()->running === 20);
echo $pool->stats()->pending, " pending\n";
array_map($gate->send(...), range(1, 25));
echo array_sum(TaskPool\await_all($futures)), "\n";

$sleeps = [fn () => usleep(1000), fn () => time_nanosleep(0, 1000000), fn () => (new Fiber(usleep(...)))->start(1000)];
foreach ($sleeps as $sleep) {
    echo max($pool->map(function () use ($sleep) {
        Running::$most = max(Running::$most, ++Running::$now);
        while (Running::$most < 20) {
            $sleep();
        }
        $sleep();
        Running::$now--;
        return Running::$most;
    }, range(1, 100))), "\n";
    $pool->submit(fn () => Running::$most = 0)->await();
}

$rendezvous = new Channel(0);
$receiver = $pool->submit(fn () => $rendezvous->recv());
$pool->submit(fn () => $rendezvous->send('from a neighbour'))->await();
echo $receiver->await(), "\n";

show_thrown(fn () => new Pool(1, concurrency: 0));
show_thrown(fn () => new Pool(1, concurrency: 10001));
?>
--EXPECT--
5 pending
325
20
20
20
from a neighbour
ValueError: TaskPool\Pool::__construct(): Argument #10 ($concurrency) must be between 1 and 10000
ValueError: TaskPool\Pool::__construct(): Argument #10 ($concurrency) must be between 1 and 10000
