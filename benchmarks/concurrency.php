<?php

/** Usage: concurrency.php. What it gains and costs to run many tasks in each worker. */

declare(strict_types=1);

use TaskPool\Pool;

function median_seconds(int $rounds, Closure $work): float
{
    $times = [];
    for ($round = 0; $round < $rounds; $round++) {
        $start = hrtime(true);
        $work();
        $times[] = (hrtime(true) - $start) / 1e9;
    }
    sort($times);
    return $times[intdiv($rounds, 2)];
}

function run_all(Pool $pool, int $count, Closure $task): void
{
    TaskPool\await_all(array_map(fn () => $pool->submit($task), range(1, $count)));
}

$pool = new Pool(2, concurrency: 500);
$pool->broadcast(fn () => null);
echo $pool->stats()->backend->name, ", 2 workers\n";
$seconds = median_seconds(3, fn () => run_all($pool, 10_000, fn () => usleep(100_000)));
printf("%-52s %8.2f s\n", '10,000 sleeps of 100 ms, concurrency 500', $seconds);

foreach ([1, 500] as $concurrency) {
    $pool = new Pool(2, concurrency: $concurrency);
    $seconds = median_seconds(5, fn () => run_all($pool, 20_000, fn () => null));
    printf("%-52s %8.2f µs\n", "Empty task, pipelined, concurrency $concurrency", $seconds / 20_000 * 1e6);
}
