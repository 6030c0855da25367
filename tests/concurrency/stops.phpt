--TEST--
A cancellation or a timeout stops its own task, and no neighbour
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../support/helpers.inc';

$pool = new Pool(1, concurrency: 8);
[$gate, $never, $log] = [new Channel(), new Channel(), new Channel()];
$neighbour = $pool->submit(fn () => $gate->recv());
$ways = [
    'sleep' => fn () => sleep(600),
    'recv' => fn () => $never->recv(),
    'own fiber' => fn () => (new Fiber(fn () => $never->recv()))->start(),
    'loop' => function () {
        while (true) {
        }
    },
];
foreach ($ways as $name => $way) {
    $future = $pool->submit(function () use ($name, $way, $log) {
        try {
            $log->send('started');
            $way();
        } finally {
            $log->send("$name cleaned up");
        }
    });
    $log->recv();
    $future->cancel();
    echo $log->recv(), "\n";
    try {
        $pool->submit(new Task($way, timeout: 0.01))->await();
    } catch (TaskPool\TaskTimeoutException) {
        echo "$name timed out\n";
    }
}
$gate->send('the neighbour goes on');
echo $neighbour->await(), "\n";

$futures = array_map(fn () => $pool->submit(fn () => sleep(600)), range(1, 10));
wait_until(fn () => $pool->stats()->running === 8);
$pool->cancel();
echo $pool->stats()->cancelled, " cancelled\n";
?>
--EXPECT--
sleep cleaned up
sleep timed out
recv cleaned up
recv timed out
own fiber cleaned up
own fiber timed out
loop cleaned up
loop timed out
the neighbour goes on
14 cancelled
