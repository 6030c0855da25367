--TEST--
cancel() ends every kind of sleep and wait, and nothing after it runs but finally
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

use function TaskPool\select;

require __DIR__ . '/stopping.inc';

function filled(Channel $channel)
{
    $channel->send(1);
    return $channel;
}

$waits = [
    'sleep' => fn () => sleep(1000),
    'usleep' => fn () => usleep(1_000_000_000),
    'time_nanosleep' => fn () => time_nanosleep(1000, 0),
    'time_sleep_until' => fn () => time_sleep_until(time() + 1000),
    'recv' => fn () => (new Channel())->recv(),
    'recv with a timeout' => fn () => (new Channel())->recv(1000),
    'send when full' => fn () => filled(new Channel(1))->send(2),
    'rendezvous' => fn () => (new Channel(0))->send(str_repeat('x', 1000)),
    'foreach' => fn () => iterator_to_array(new Channel()),
    'select' => fn () => select([new Channel(), new Channel()]),
    'await' => fn () => [$pool = new Pool(1), $pool->submit('sleep', 1000)->await()],
    'map' => fn () => (new Pool(1))->map('sleep', [1000, 1000]),
];
cancel_each(array_map(fn ($wait) => function (Channel $started, Channel $log) use ($wait) {
    try {
        $started->send(true);
        $wait();
        $log->send('went on');
    } catch (Throwable) {
        $log->send('caught');
    } finally {
        $log->send('finally');
    }
}, $waits));
?>
--EXPECT--
sleep: CancelledException, finally, next task ran
usleep: CancelledException, finally, next task ran
time_nanosleep: CancelledException, finally, next task ran
time_sleep_until: CancelledException, finally, next task ran
recv: CancelledException, finally, next task ran
recv with a timeout: CancelledException, finally, next task ran
send when full: CancelledException, finally, next task ran
rendezvous: CancelledException, finally, next task ran
foreach: CancelledException, finally, next task ran
select: CancelledException, finally, next task ran
await: CancelledException, finally, next task ran
map: CancelledException, finally, next task ran
