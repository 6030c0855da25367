--TEST--
The normal end of a script finishes the queued tasks, and ends the waits that nobody can serve
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\ClosedException;
use TaskPool\Pool;
use TaskPool\Task;

use function TaskPool\select;

require __DIR__ . '/child.inc';
require __DIR__ . '/../stopping/stopping.inc';

function wait_in(Closure $wait)
{
    try {
        $wait();
    } catch (ClosedException $error) {
        echo $error->getMessage(), "\n";
    }
}

function queue_up(?Closure $first = null)
{
    $pool = new Pool(1);
    $pool->submit('wait_in', $first ?? fn () => usleep(10_000));
    $pool->submit(fn () => print("queued task ran\n"));
    return $pool;
}

run_each([
    'end' => fn () => $GLOBALS['pool'] = queue_up(),
    'exit' => fn () => [$pool = queue_up(), exit(3)],
    'drop' => function () {
        queue_up();
        echo "dropped\n";
    },
    'cycle' => function () {
        $holder = (object) ['pool' => queue_up()];
        $holder->self = $holder;
    },
    'shutdown function' => fn () => register_shutdown_function(fn () => $GLOBALS['pool'] = queue_up()),
    'destructor' => fn () => $GLOBALS['last'] = new OnDestruct(fn () => $GLOBALS['pool'] = queue_up()),
    'suspended fiber' => function () {
        $GLOBALS['fiber'] = new Fiber(fn () => [$pool = queue_up(), Fiber::suspend()]);
        $GLOBALS['fiber']->start();
    },
    'recv' => fn () => $GLOBALS['pool'] = queue_up(fn () => (new Channel())->recv()),
    'long timeout' => fn () => $GLOBALS['pool'] = queue_up(fn () => (new Channel())->recv(3600)),
    'task with a timeout' => function () {
        $GLOBALS['pool'] = new Pool(1);
        $GLOBALS['pool']->submit(new Task('wait_in', timeout: 3600), fn () => (new Channel())->recv());
    },
    'task with a timeout, in another pool' => function () {
        $GLOBALS['other'] = new Pool(1);
        $GLOBALS['other']->submit(new Task('wait_in', timeout: 3600), fn () => (new Channel())->recv());
        queue_up(fn () => (new Channel())->recv());
        $GLOBALS['other']->cancel();
    },
    'short timeout' => fn () => $GLOBALS['pool'] = queue_up(fn () => show_thrown(fn () => (new Channel())->recv(0.05))),
    'send' => fn () => $GLOBALS['pool'] = queue_up(fn () => (new Channel(0))->send(1)),
    'foreach' => fn () => $GLOBALS['pool'] = queue_up(fn () => iterator_to_array(new Channel())),
    'select' => fn () => $GLOBALS['pool'] = queue_up(fn () => select([new Channel()])),
    'nested pool' => fn () => $GLOBALS['pool'] = queue_up(
        fn () => [$inner = new Pool(1), $inner->submit(fn () => (new Channel())->recv())->await()],
    ),
    'served by a slow task of another pool' => function () {
        $channel = new Channel(0);
        $GLOBALS['other'] = new Pool(1);
        $GLOBALS['other']->submit(fn () => usleep(50_000) ?? $channel->send("served\n"));
        $GLOBALS['pool'] = queue_up(fn () => print($channel->recv()));
    },
]);
?>
--EXPECT--
end: queued task ran | status 0
exit: queued task ran | status 3
drop: queued task ran | dropped | status 0
cycle: queued task ran | status 0
shutdown function: queued task ran | status 0
destructor: queued task ran | status 0
suspended fiber: queued task ran | status 0
recv: The pool is ending, and nobody is left to serve the channel | queued task ran | status 0
long timeout: The pool is ending, and nobody is left to serve the channel | queued task ran | status 0
task with a timeout: The pool is ending, and nobody is left to serve the channel | status 0
task with a timeout, in another pool: The pool is ending, and nobody is left to serve the channel | queued task ran | status 0
short timeout: TaskPool\TimeoutException: The wait timed out | queued task ran | status 0
send: The pool is ending, and nobody is left to serve the channel | queued task ran | status 0
foreach: The pool is ending, and nobody is left to serve the channel | queued task ran | status 0
select: The pool is ending, and nobody is left to serve the channel | queued task ran | status 0
nested pool: The pool is ending, and nobody is left to serve the channel | queued task ran | status 0
served by a slow task of another pool: served | queued task ran | status 0
