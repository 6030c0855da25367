--TEST--
A rendezvous delivers nothing from a sender that was stopped, nor after close()
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Future;
use TaskPool\Pool;
use TaskPool\Task;

use function TaskPool\select;

require __DIR__ . '/../stopping/stopping.inc';

$ends = [
    'cancel' => [null, fn (Future $future, Channel $channel) => select([$channel], 30) + $future->cancel()],
    'timeout' => [0.01, fn (Future $future) => select([$future], 30)],
    'close' => [null, fn (Future $future, Channel $channel) => select([$channel], 30) + $channel->close()],
];
$pool = new Pool(1);
foreach ($ends as $name => [$timeout, $end]) {
    for ($seen = [], $round = 0; $round < 10; $round++) {
        $channel = new Channel(0);
        $future = $pool->submit(new Task(fn () => $channel->send('delivered'), $timeout));
        $end($future, $channel);
        try {
            $received = $channel->recv(0);
        } catch (TaskPool\Failure $failure) {
            $received = $failure::class;
        }
        $seen[outcome($future) . ", $received"] = true;
    }
    echo "$name: ", implode(' or ', array_keys($seen)), "\n";
}
?>
--EXPECT--
cancel: CancelledException, TaskPool\TimeoutException
timeout: TaskTimeoutException, TaskPool\TimeoutException
close: ClosedException, TaskPool\ClosedException
