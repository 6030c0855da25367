--TEST--
A task that waits for a backoff or an input holds no worker, and can be cancelled or finished
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/../support/helpers.inc';

function failing(float $backoff, int $retries = 1): Task
{
    $fail = fn () => throw new Exception('failed');
    return new Task($fail, label: 'job', retries: $retries, retryOn: [Exception::class], backoff: $backoff);
}

$endings = [
    fn ($pool, $future) => $future->cancel(),
    fn ($pool) => $pool->cancel(),
    fn ($pool) => $pool->close(0.01),
];
foreach ($endings as $end) {
    $pool = new Pool(1);
    $future = $pool->submit(failing(1000));
    $dependent = $pool->submit('abs', $future);
    wait_until(fn () => $pool->stats()->retries === 1);
    echo json_encode([$pool->broadcast('abs', -1), $pool->stats()->pending, $pool->stats()->running]), "\n";
    $end($pool, $future);
    show_thrown($dependent->await(...));
    $pool->close();
    echo $pool->stats()->cancelled, " cancelled\n";
}

// The backoff doubles, and close() waits for it, although the only other task is blocked on a channel meanwhile.
$pool = new Pool(2);
$attempts = new Channel(10);
$channel = new Channel(1);
$receiver = $pool->submit(fn () => $channel->recv());
$send = fn () => $attempts->send(1) ?? (count($attempts) < 4 ? throw new Exception() : $channel->send('received'));
$start = hrtime(true);
$pool->submit(new Task($send, retries: 3, retryOn: [Exception::class], backoff: 0.02));
$pool->close();
var_dump($receiver->await(), hrtime(true) - $start >= 140e6);

// An input that nobody can serve does not hang the close of its dependent's pool.
$first = new Pool(1);
$second = new Pool(1);
$dependent = $second->submit('abs', $first->submit(fn () => $channel->recv()));
$second->close();
show_thrown($dependent->await(...));

// The end of the script finishes both kinds.
$attempts = new Channel(10);
$flaky = fn () => $attempts->send(1) ?? (count($attempts) < 2 ? throw new Exception() : "finished\n");
$last = new Pool(1);
$last->submit('printf', $first->submit(new Task($flaky, retries: 1, retryOn: [Exception::class], backoff: 0.05)));
?>
--EXPECTF--
[[1],2,0]
TaskPool\CancelledException: The task was cancelled [task: job]
2 cancelled
[[1],2,0]
TaskPool\CancelledException: The task was cancelled [task: abs]
2 cancelled
[[1],2,0]
TaskPool\CancelledException: The task was cancelled [task: abs]
2 cancelled
string(8) "received"
bool(true)
TaskPool\ClosedException: %s
finished
