--TEST--
A wait that a timeout, a signal handler or an event loop can end is no deadlock
--SKIPIF--
<?php

require __DIR__ . '/../support/needs-libraries.inc';

if (!extension_loaded('pcntl')) {
    exit('skip needs pcntl');
}
?>
--FILE--
<?php

use Revolt\EventLoop;
use TaskPool\{Backend, Channel, Pool, Task};

require __DIR__ . '/scripts.inc';

function with_waiter(Closure $script)
{
    return function () use ($script) {
        require __DIR__ . '/../support/revolt.inc';
        $script();
    };
}

$channel = new Channel();
$receive = fn () => $channel->recv();
$timed = new Task($receive, timeout: 2.5);
$await = fn (Pool $pool, $task) => $pool->submit($task)->await();
run_as_scripts([
    'timeout' => fn () => $await(new Pool(1), $timed),
    'timeout in a lane' => fn () => $await(new Pool(1, concurrency: 2), $timed),
    'timeout in place' => fn () => $await($pool = new Pool(1), fn () => $await($pool, $timed)),
    'timeout of the wait' => fn () => $await(new Pool(1), fn () => $channel->recv(2)),
    'signal handler' => function () use ($await, $channel, $receive) {
        pcntl_signal(SIGALRM, fn () => $channel->send(1));
        pcntl_alarm(2);
        $await(new Pool(1), $receive);
    },
    'signal handler in a worker process' => fn () => $await(new Pool(1, backend: Backend::Processes), function () {
        $own = new Channel();
        pcntl_signal(SIGALRM, fn () => $own->send(1));
        pcntl_alarm(2);
        $own->recv();
    }),
    'unreferenced timer' => with_waiter(function () use ($await, $channel, $receive) {
        EventLoop::unreference(EventLoop::delay(2, fn () => $channel->send(1)));
        $await(new Pool(1), $receive);
    }),
    'closing after such a wait' => with_waiter(function () use ($receive) {
        $pool = new Pool(1);
        $future = $pool->submit($receive);
        show_thrown(fn () => Amp\async($future->await(...))->ignore()->await(new Amp\TimeoutCancellation(1.5)));
        $pool->close();
        $future->await();
    }),
    'but a loop with nothing else is stuck' => with_waiter(function () use ($await, $receive) {
        $pool = new Pool(1);
        $future = $pool->submit($receive);
        wait_until(fn () => $pool->stats()->running);
        $waits = [$future->await(...), fn () => $pool->reload(wait: true)];
        in_fibers(...array_map(fn ($wait) => fn () => show_thrown($wait), $waits));
        show_json(EventLoop::getIdentifiers());
        $pool->cancel();
    }),
]);
?>
--EXPECTF--
-- timeout
TaskPool\TaskTimeoutException: %s
-- timeout in a lane
TaskPool\TaskTimeoutException: %s
-- timeout in place
TaskPool\TaskTimeoutException: %s
-- timeout of the wait
TaskPool\TimeoutException: %s
-- signal handler
nothing was thrown
-- signal handler in a worker process
nothing was thrown
-- unreferenced timer
nothing was thrown
-- closing after such a wait
Amp\CancelledException: %s
TaskPool\ClosedException: The pool is ending, and nobody is left to serve the channel
-- but a loop with nothing else is stuck
Error: Deadlock: this wait can never end, because running tasks wait for a channel that %s
Error: Deadlock: this wait can never end, because running tasks wait for a channel that %s
[]
nothing was thrown
