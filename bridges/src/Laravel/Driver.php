<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Carbon\CarbonInterval;
use Closure;
use Illuminate\Support\Arr;
use Illuminate\Support\Defer\DeferredCallback;

/** The Concurrency driver `taskpool`. */
final class Driver implements \Illuminate\Contracts\Concurrency\Driver
{
    /**
     * @param Closure|array<callable> $tasks
     * @param CarbonInterval|int|null $timeout The seconds that each task may run. 0 is no limit.
     * @return array<mixed>
     */
    public function run(Closure|array $tasks, CarbonInterval|int|null $timeout = null): array
    {
        $seconds = $timeout instanceof CarbonInterval ? $timeout->totalSeconds : $timeout;
        return Tasks::run(Arr::wrap($tasks), taskTimeout: $seconds ?: null);
    }

    /** @param Closure|array<callable> $tasks */
    public function defer(Closure|array $tasks): DeferredCallback
    {
        return \Illuminate\Support\defer(static fn () => Tasks::start(Arr::wrap($tasks)));
    }
}
