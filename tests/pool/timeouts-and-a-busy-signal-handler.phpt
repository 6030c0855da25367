--TEST--
await_all() and as_completed() time out while a signal handler keeps using the pool
--SKIPIF--
<?php

echo function_exists('pcntl_signal') && function_exists('posix_kill') ? '' : 'skip needs pcntl and posix';
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/gate.inc';

function keep_signalling_during(Closure $wait)
{
    $pool = new Pool(2);
    $endless = $pool->submit('sleep', 600);
    // Each round takes a millisecond or more, so the timeout comes long before the last.
    $rounds = 1000;
    pcntl_signal(SIGUSR1, function () use ($pool, &$rounds) {
        // The gate makes sure that the task ends after onDone(), and so is reported.
        $gate = new Channel();
        $future = $pool->submit(fn () => $gate->recv());
        $future->onDone(fn () => null);
        usleep(1000);
        $gate->send(true);
        $future->await();
        $pool->dispatch();
        if (--$rounds) {
            posix_kill(getmypid(), SIGUSR1);
        }
    });
    posix_kill(getmypid(), SIGUSR1);
    show_thrown(fn () => $wait([$endless]));
    var_dump($rounds > 0 && $rounds < 1000);
    pcntl_signal(SIGUSR1, SIG_IGN);
    $pool->cancel();
}

keep_signalling_during(fn ($futures) => TaskPool\await_all($futures, 0.1));
keep_signalling_during(fn ($futures) => TaskPool\as_completed($futures, 0.1)->current());
?>
--EXPECTF--
TaskPool\TimeoutException: %s
bool(true)
TaskPool\TimeoutException: %s
bool(true)
