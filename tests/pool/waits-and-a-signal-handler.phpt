--TEST--
await_all() and as_completed() hear of a signal handler's cancel, even if the handler goes on to use the pool
--SKIPIF--
<?php

echo function_exists('pcntl_signal') && function_exists('posix_kill') ? '' : 'skip needs pcntl and posix';
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/gate.inc';

function cancel_during(Closure $wait, Closure $afterwards)
{
    $pool = new Pool(1);
    $gate = new Channel();
    $script = getmypid();
    $blocked = $pool->submit(function () use ($gate, $script) {
        $gate->recv();
        usleep(50_000);
        posix_kill($script, SIGUSR1);
        $gate->recv();
    });
    $queued = $pool->submit('time');
    pcntl_signal(SIGUSR1, fn () => $queued->cancel() && $afterwards($pool));
    $gate->send(true);
    show_thrown(fn () => $wait([$blocked, $queued]));
    $gate->send(true);
    $pool->close();
}

$uses = [fn () => null, fn (Pool $pool) => $pool->submit('time'), fn (Pool $pool) => $pool->dispatch()];
foreach ($uses as $afterwards) {
    cancel_during(fn ($futures) => TaskPool\await_all($futures, 10), $afterwards);
    cancel_during(fn ($futures) => TaskPool\as_completed($futures, 10)->current()->await(), $afterwards);
}
?>
--EXPECTF--
TaskPool\CancelledException: %s
TaskPool\CancelledException: %s
TaskPool\CancelledException: %s
TaskPool\CancelledException: %s
TaskPool\CancelledException: %s
TaskPool\CancelledException: %s
