--TEST--
Cancelled and timed-out tasks do not leak
--FILE--
<?php

use TaskPool\CancelledException;
use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;
use TaskPool\TaskTimeoutException;

require __DIR__ . '/harness.inc';

function check_cancel(string $name, Closure $work)
{
    $started = new Channel();
    check_shape($name, function (Pool $pool) use ($started, $work) {
        $running = $pool->submit(function () use ($started, $work) {
            $held = range(1, 100);
            $started->send(true);
            $work($held);
        });
        $queued = $pool->submit($work, range(1, 100));
        $started->recv();
        $queued->cancel();
        $running->cancel();
        expect_thrown(CancelledException::class, $running->await(...));
    });
}

check_cancel('cancel a sleep', fn ($held) => max([$held], sleep(600)));
$silent = new Channel();
check_cancel('cancel a channel wait', fn () => $silent->recv());
$rendezvous = new Channel(0);
check_cancel('cancel an offer', fn ($held) => $rendezvous->send($held));

$slow = new Task(fn () => sleep(600), timeout: 0.00001);
check_shape('timeout', fn (Pool $pool) => expect_thrown(TaskTimeoutException::class, $pool->submit($slow)->await(...)));
?>
--EXPECT--
cancel a sleep: steady
cancel a channel wait: steady
cancel an offer: steady
timeout: steady
