--TEST--
completionStream() is readable exactly while dispatch() has onDone() callbacks to call
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Future;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../stopping/stopping.inc';

function is_ready(Pool $pool, int $seconds = 0)
{
    $streams = [$pool->completionStream()];
    return stream_select($streams, $none, $none, $seconds) === 1;
}

function step(string $name, Pool $pool, int $seconds)
{
    echo "$name: ", is_ready($pool, $seconds) ? 'ready ' : 'quiet ';
    echo $pool->dispatch(), is_ready($pool) ? ' ready' : ' quiet', "\n";
}

$pool = new Pool(1);
$gate = new Channel();
$show = fn (Future $future) => print('[' . outcome($future) . '] ');

$pool->submit('time')->await();
step('no callback', $pool, 0);
$future = $pool->submit(fn () => $gate->recv());
$future->onDone($show);
$future->onDone(fn (Future $same) => print($same === $future ? '[second] ' : '[another future] '));
step('running', $pool, 0);
$gate->send('result');
step('ended', $pool, 30);
$future->onDone($show);
step('added after the end', $pool, 0);

$tasks = [
    'throws' => fn () => throw new LogicException(),
    'exits' => fn () => exit(1),
    'times out' => new Task(fn () => spin(), timeout: 0.002),
];
foreach ($tasks as $name => $task) {
    $pool->submit($task)->onDone($show);
    step($name, $pool, 30);
}
$future = start($pool, 'spin');
$future->onDone($show);
$future->cancel();
step('cancelled', $pool, 0);

$future->onDone(fn () => throw new LogicException('from a callback'));
$future->onDone($show);
show_thrown($pool->dispatch(...));
step('after a throw', $pool, 0);

$future->onDone(fn (Future $future) => $future->onDone($show));
step('a callback adds one', $pool, 0);
fclose($pool->completionStream());
step('a new stream', $pool, 0);

$sum = 0;
foreach (range(1, 2000) as $n) {
    $pool->submit(fn () => $n)->onDone(function (Future $future) use (&$sum) {
        $sum += $future->await(0);
    });
}
for ($called = 0; $called < 2000 && is_ready($pool, 30);) {
    $called += $pool->dispatch();
}
echo "$called $sum\n";

$pool->submit(fn () => 'last')->onDone($show);
$pool->close();
step('closed', $pool, 0);
?>
--EXPECT--
no callback: quiet 0 quiet
running: quiet 0 quiet
ended: ready [result] [second] 2 quiet
added after the end: ready [result] 1 quiet
throws: ready [LogicException] 1 quiet
exits: ready [WorkerError] 1 quiet
times out: ready [TaskTimeoutException] 1 quiet
cancelled: ready [CancelledException] 1 quiet
LogicException: from a callback
after a throw: ready [CancelledException] 1 quiet
a callback adds one: ready 1 ready
a new stream: ready [CancelledException] 1 quiet
2000 2001000
closed: ready [last] 1 quiet
