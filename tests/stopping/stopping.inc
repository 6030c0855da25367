<?php

use TaskPool\Channel;
use TaskPool\Future;
use TaskPool\Pool;
use TaskPool\Task;

require_once __DIR__ . '/../support/helpers.inc';

// Or a failure's trace holds its own future, and LeakSanitizer reports any PHP cycle that is alive at the end.
ini_set('zend.exception_ignore_args', '1');

/** Submits a task that sends on its first argument when it is ready to be stopped, and waits for that. */
function start(Pool $pool, callable|Task $task, mixed ...$arguments)
{
    $started = new Channel();
    $future = $pool->submit($task, $started, ...$arguments);
    $started->recv(30);
    return $future;
}

function spin(?Channel $started = null)
{
    $started?->send(true);
    while (true) {
    }
}

/** The result, or the short name of what was thrown. */
function outcome(Future $future)
{
    try {
        return $future->await(30);
    } catch (Throwable $error) {
        return (new ReflectionClass($error))->getShortName();
    }
}

/** Takes what a channel holds now. */
function drain(Channel $channel)
{
    for ($values = []; count($channel);) {
        $values[] = $channel->recv();
    }
    return $values;
}

/** Cancels each task in turn on one worker, and prints how it ended, what it logged, and whether the worker lived. */
function cancel_each(array $tasks)
{
    $pool = new Pool(1);
    $log = new Channel();
    foreach ($tasks as $name => $task) {
        $restarts = $pool->stats()->restarts;
        $future = start($pool, $task, $log);
        // Not needed for the result: it only makes the stop likelier to land in what the task is named for.
        usleep(2000);
        $cancelled = $future->cancel() ? outcome($future) : 'too late';
        $next = outcome($pool->submit(fn () => 'next task ran'));
        $restarted = $pool->stats()->restarts > $restarts ? ['restarted'] : [];
        echo "$name: ", implode(', ', [$cancelled, ...drain($log), $next, ...$restarted]), "\n";
    }
}

final class OnDestruct
{
    public function __construct(private Closure $action)
    {
    }

    public function __destruct()
    {
        ($this->action)();
    }
}
