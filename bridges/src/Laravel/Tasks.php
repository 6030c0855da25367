<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Closure;
use ReflectionFunction;
use TaskPool\Framework\Pools;
use TaskPool\Future;
use TaskPool\Pool;
use TaskPool\Task;

use function TaskPool\as_completed;

/**
 * Runs callables on the application's pool, with their parameters injected by the worker's container.
 *
 * Each callable crosses as an argument of its task. So it may have `use (&$x)`, and gets a copy, as it does from
 * Laravel's `process` driver.
 *
 * @internal
 */
final class Tasks
{
    /**
     * Waits for all, and then throws the first failure in the order of the keys. It reports the other failures.
     *
     * @param array<callable> $tasks
     * @return array<mixed>
     */
    public static function run(array $tasks, ?float $taskTimeout = null, ?float $waitTimeout = null): array
    {
        $pool = app(Pool::class);
        $futures = $results = $failures = [];
        try {
            foreach ($tasks as $key => $task) {
                $futures[$key] = self::submit($pool, self::call(...), $task(...), $taskTimeout);
            }
            iterator_count(as_completed($futures, $waitTimeout));
        } finally {
            // If a task could not be submitted or the wait has timed out, nobody will read the others' results.
            foreach ($futures as $key => $future) {
                $future->cancel();
                try {
                    $results[$key] = $future->await();
                } catch (\Throwable $error) {
                    $failures[] = $error;
                }
            }
        }
        array_map(report(...), array_slice($failures, 1));
        return $failures === [] ? $results : throw $failures[0];
    }

    /**
     * Does not wait. The worker reports a failure to the application's exception handler.
     *
     * @param array<callable> $tasks
     */
    public static function start(array $tasks): void
    {
        $pool = app(Pool::class);
        $futures = [];
        foreach ($tasks as $task) {
            $futures[] = self::submit($pool, self::callAndReport(...), $task(...), null);
        }
        // An inline task runs only while its submitter waits.
        if (app(Pools::class)->isInline()) {
            \TaskPool\await_all($futures);
        }
    }

    private static function submit(Pool $pool, Closure $caller, Closure $task, ?float $timeout): Future
    {
        $function = new ReflectionFunction($task);
        $label = str_contains($function->name, '{closure')
            ? basename((string) $function->getFileName()) . ':' . $function->getStartLine()
            : $function->name;
        return $pool->submit(new Task($caller, $timeout, $label), $task);
    }

    private static function call(Closure $task): mixed
    {
        (new CapturedModels())->reload($task);
        return app()->call($task);
    }

    private static function callAndReport(Closure $task): void
    {
        rescue(static fn (): mixed => self::call($task));
    }
}
