--TEST--
SIGINT and SIGTERM handlers run during every kind of wait, which goes on unless they throw
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!function_exists('pcntl_signal') || !function_exists('posix_kill')) {
    exit('skip needs pcntl and posix');
}
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

use function TaskPool\as_completed;
use function TaskPool\await_all;
use function TaskPool\select;

require __DIR__ . '/../stopping/stopping.inc';

final class Interrupted extends Exception
{
}

// Each waits until the gate is closed.
$hold = fn (Channel $gate) => iterator_count($gate);
$waits = [
    'await' => fn (Pool $pool, Channel $gate) => $pool->submit($hold, $gate)->await(),
    'await_all' => fn (Pool $pool, Channel $gate) => await_all([$pool->submit($hold, $gate)], 1000),
    'as_completed' => fn (Pool $pool, Channel $gate) => iterator_count(as_completed([$pool->submit($hold, $gate)])),
    'select' => fn (Pool $pool, Channel $gate) => select([$gate]),
    'foreach' => fn (Pool $pool, Channel $gate) => $hold($gate),
    'recv' => function (Pool $pool, Channel $gate) use ($hold) {
        $channel = new Channel();
        $pool->submit(fn () => $channel->send($hold($gate)));
        $channel->recv();
    },
    'send' => function (Pool $pool, Channel $gate) use ($hold) {
        $channel = new Channel(0);
        $pool->submit(fn () => [$hold($gate), $channel->recv(1000)]);
        $channel->send(1);
    },
    'full queue' => fn (Pool $pool, Channel $gate) => array_map(fn () => $pool->submit($hold, $gate), range(1, 4)),
    'map' => fn (Pool $pool, Channel $gate) => $pool->map($hold, [$gate]),
    'stream' => fn (Pool $pool, Channel $gate) => iterator_count($pool->stream($hold, [$gate])),
    'broadcast' => fn (Pool $pool, Channel $gate) => $pool->broadcast($hold, $gate),
    'close' => fn (Pool $pool, Channel $gate) => [$pool->submit($hold, $gate), $pool->close(1000)],
];

$pid = getmypid();
$sender = new Pool(1);
foreach ($waits as $name => $wait) {
    echo $name, ':';
    foreach ([SIGINT, SIGTERM] as $signal) {
        $pool = new Pool(1, queueSize: 1);
        $gate = new Channel();
        // Handlers are not asynchronous here, so only a wait can run them.
        pcntl_signal($signal, fn () => $signal === SIGINT ? throw new Interrupted() : $gate->close());
        $sender->submit(fn () => usleep(3000) ?? posix_kill($pid, $signal));
        try {
            $wait($pool, $gate);
            echo ' went on';
        } catch (Interrupted) {
            echo ' interrupted,';
        }
        $pool->cancel();
    }
    echo "\n";
}
?>
--EXPECT--
await: interrupted, went on
await_all: interrupted, went on
as_completed: interrupted, went on
select: interrupted, went on
foreach: interrupted, went on
recv: interrupted, went on
send: interrupted, went on
full queue: interrupted, went on
map: interrupted, went on
stream: interrupted, went on
broadcast: interrupted, went on
close: interrupted, went on
