--TEST--
A worker process that is killed loses no value that it has sent, and none that it has not received
--EXTENSIONS--
posix
--FILE--
<?php

use TaskPool\Backend;
use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\WorkerError;

function outlive(TaskPool\Future $future)
{
    try {
        $future->await();
        echo "survived\n";
    } catch (WorkerError) {
    }
}

$pool = new Pool(1, backend: Backend::Processes);
$channel = new Channel();
outlive($pool->submit(function () use ($channel) {
    array_map($channel->send(...), range(1, 100));
    posix_kill(getmypid(), 9);
}));
outlive($pool->submit(function () use ($channel) {
    array_map(fn () => $channel->recv(), range(1, 40));
    posix_kill(getmypid(), 9);
}));
var_dump(array_map(fn () => $channel->recv(0), range(1, count($channel))) === range(41, 100));

// These kills come at any point of a send.
for ($round = 0; $round < 10; $round++) {
    $channel = new Channel($round % 2 ? 5000 : null);
    $sender = $pool->submit(function () use ($channel) {
        for ($channel->send(getmypid()), $n = 0;; $n++) {
            $channel->send([$n, str_repeat('x', $n % 100)]);
        }
    });
    $process = $channel->recv();
    usleep($round * 100);
    posix_kill($process, 9);
    outlive($sender);
    $channel->close();
    foreach ($channel as $n => $value) {
        $value === [$n, str_repeat('x', $n % 100)] || print("value $n is wrong\n");
    }
}
echo "done\n";
?>
--EXPECT--
bool(true)
done
