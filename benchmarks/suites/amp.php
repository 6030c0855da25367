<?php

/** amphp/parallel, with worker processes. */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

use Amp\Parallel\Context\ProcessContextFactory;
use Amp\Parallel\Worker\{ContextWorkerFactory, ContextWorkerPool};

use function Amp\async;
use function Amp\Future\await;

const TASK_FILE = __DIR__ . '/../lib/EmptyAmpTask.php';

// What amphp/parallel depends on may be older than this PHP.
error_reporting(E_ALL & ~E_DEPRECATED);
require TASK_FILE;

function worker_factory(): ContextWorkerFactory
{
    return new ContextWorkerFactory(TASK_FILE, new ProcessContextFactory());
}

function round_trip(): float
{
    $worker = worker_factory()->create();
    return seconds_each(300, function () use ($worker): void {
        for ($i = 0; $i < 300; $i++) {
            $worker->submit(new \EmptyAmpTask())->await();
        }
    });
}

function pipelined(): float
{
    $pool = new ContextWorkerPool(2, worker_factory());
    // Its submit() waits for a free worker, so each task needs a fiber.
    $submit = fn (): \Amp\Future => async(fn (): int => $pool->submit(new \EmptyAmpTask())->await());
    return seconds_each(500, fn (): array => await(array_map($submit, range(1, 500))));
}

function start_processes(int $workers): float
{
    $factory = worker_factory();
    $life = function () use ($factory): void {
        $worker = $factory->create();
        $worker->submit(new \EmptyAmpTask())->await();
        $worker->shutdown();
    };
    $start = fn (): \Amp\Future => async($life);
    return seconds_each(1, fn (): array => await(array_map($start, range(1, $workers))), 3);
}
