--TEST--
A script's wait that only a channel holds up, which nobody can serve, is an Error, and loses nothing
--FILE--
<?php

use TaskPool\{Backend, Channel, Pool, Task};

require __DIR__ . '/scripts.inc';

function receive_then_send(Pool $pool, Channel $channel, Closure $task)
{
    $future = $pool->submit($task);
    show_thrown($future->await(...));
    $channel->send('the task goes on');
    echo $future->await(), "\n";
}

$channel = new Channel();
$receive = fn () => $channel->recv();
run_as_scripts([
    'await' => fn () => receive_then_send(new Pool(2), $channel, $receive),
    'lanes' => fn () => receive_then_send(new Pool(1, concurrency: 3), $channel, $receive),
    'inline' => fn () => receive_then_send(new Pool(1, backend: Backend::Inline), $channel, $receive),
    'nested pool' => fn () => receive_then_send(new Pool(1), $channel, function () use ($receive) {
        $inner = new Pool(1);
        return $inner->submit($receive)->await();
    }),
    'actor' => function () use ($channel, $receive) {
        $actor = new_actor();
        receive_then_send(new Pool(1), $channel, fn () => call_in($actor, $receive)->await());
    },
    'input of a subtask' => function () use ($channel, $receive) {
        [$actor, $pool] = [new_actor(), new Pool(1)];
        receive_then_send($pool, $channel, fn () => $pool->submit('trim', call_in($actor, $receive))->await());
    },
    'consumers before their producer' => function () use ($channel, $receive) {
        $pool = new Pool(1);
        show_thrown(fn () => TaskPool\await_all([$pool->submit($receive), $pool->submit(fn () => $channel->send(1))]));
        $pool->cancel();
    },
    'full queue' => function () use ($receive) {
        $pool = new Pool(1, queueSize: 1);
        show_thrown(fn () => array_map(fn () => $pool->submit($receive), [1, 2, 3]));
        $pool->cancel();
    },
    'map with progress' => fn () => (new Pool(1))->map($receive, [1], progress: fn () => null),
    'a producer that does not close' => function () use ($channel) {
        $pool = new Pool(1);
        $pool->submit(fn () => $channel->send(1));
        iterator_to_array($channel);
    },
    'close, while a task awaits a subtask with retries' => function () use ($channel, $receive) {
        [$pool, $started] = [new Pool(2), new Channel()];
        $future = $pool->submit(function () use ($pool, $started, $receive) {
            $subtask = $pool->submit(new Task(fn () => $started->send(1) ?? $receive(), retries: 1));
            $started->recv();
            $subtask->await();
        });
        $pool->close();
        $future->await();
    },
]);
?>
--EXPECT--
-- await
Error: Deadlock: this wait can never end, because running tasks wait for a channel that nobody is left to serve or close
the task goes on
nothing was thrown
-- lanes
Error: Deadlock: this wait can never end, because running tasks wait for a channel that nobody is left to serve or close
the task goes on
nothing was thrown
-- inline
Error: Deadlock: this wait can never end, because running tasks wait for a channel that nobody is left to serve or close
the task goes on
nothing was thrown
-- nested pool
Error: Deadlock: this wait can never end, because running tasks wait for a channel that nobody is left to serve or close
the task goes on
nothing was thrown
-- actor
Error: Deadlock: this wait can never end, because running tasks wait for a channel that nobody is left to serve or close
the task goes on
nothing was thrown
-- input of a subtask
Error: Deadlock: this wait can never end, because running tasks wait for a channel that nobody is left to serve or close
the task goes on
nothing was thrown
-- consumers before their producer
Error: Deadlock: this wait can never end, because running tasks wait for a channel, and the queued tasks have no free worker
nothing was thrown
-- full queue
Error: Deadlock: this wait can never end, because running tasks wait for a channel, and the queued tasks have no free worker
nothing was thrown
-- map with progress
Error: Deadlock: this wait can never end, because running tasks wait for a channel that nobody is left to serve or close
-- a producer that does not close
Error: Deadlock: the script waits for a channel, and no task is running that could serve it
-- close, while a task awaits a subtask with retries
TaskPool\ClosedException: The pool is ending, and nobody is left to serve the channel
