<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Laravel\Octane\Contracts\DispatchesTasks;
use Laravel\Octane\Exceptions\TaskExceptionResult;
use Laravel\Octane\Exceptions\TaskTimeoutException;
use TaskPool\TimeoutException;

/** Runs the tasks of `Octane::concurrently()`, and fails with Octane's own exceptions. */
final class OctaneDispatcher implements DispatchesTasks
{
    /**
     * @param array<callable> $tasks
     * @return array<mixed>
     */
    public function resolve(array $tasks, int $waitMilliseconds = 3000): array
    {
        try {
            return Tasks::run($tasks, waitTimeout: $waitMilliseconds / 1000);
        } catch (TimeoutException) {
            throw TaskTimeoutException::after($waitMilliseconds);
        } catch (\Throwable $error) {
            // Octane's exception keeps neither the trace nor the cause, so the log has to.
            report($error);
            throw TaskExceptionResult::from($error)->getOriginal();
        }
    }

    /** @param array<callable> $tasks */
    public function dispatch(array $tasks): void
    {
        Tasks::start($tasks);
    }
}
