<?php

/** Priorities, retries and futures as arguments, each beside the same work without it. */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

use TaskPool\{Channel, Pool, Task};

/** The time until an urgent task has ended, once the only worker is free. */
function urgent_task(int $queued): float
{
    $pool = new Pool(1);
    $gate = new Channel();
    $empty = static fn () => null;
    for ($times = []; count($times) < 5;) {
        $pool->submit(static fn () => $gate->send($gate->recv()));
        while (!$pool->stats()->running) {
            usleep(100);
        }
        for ($i = 0; $i < $queued; $i++) {
            $pool->submit($empty);
        }
        $urgent = $pool->submit(new Task(static fn (): int => hrtime(true), priority: 1));
        usleep(10_000);
        $start = hrtime(true);
        $gate->send(true);
        $times[] = $urgent->await() - $start;
        $gate->recv();
        $pool->broadcast($empty);
    }
    sort($times);
    return $times[2] / 1e9;
}

/** A map of items of about 10 µs. With 'deaths', one item in a hundred ends its worker at its first attempt. */
function retried_map(string $way): float
{
    $pool = new Pool(2);
    $items = range(1, 2000);
    return seconds_each(count($items), function () use ($pool, $items, $way): void {
        $attempts = array_map(static fn (): Channel => new Channel(), range(1, $way === 'deaths' ? 20 : 1));
        $item = static function (array $item): int {
            [$number, $attempted] = $item;
            if ($attempted && !count($attempted)) {
                $attempted->send(true);
                exit(1);
            }
            return burn(1200) + $number;
        };
        $dies = $way === 'deaths';
        $marked = static fn (int $n): array => [$n, $dies && $n % 100 === 0 ? $attempts[$n / 100 - 1] : null];
        $pool->map(new Task($item, retries: $way === 'plain' ? 0 : 1), array_map($marked, $items));
    });
}

/** Each task of a 'chain' is given the one before. 'apart' ones are given a number. */
function linked_tasks(string $way): float
{
    $pool = new Pool(2);
    $task = static fn (int $number): int => $number;
    return seconds_each(100_000, function () use ($pool, $task, $way): void {
        for ($futures = [], $argument = 0, $i = 0; $i < 100_000; $i++) {
            $futures[] = $future = $pool->submit($task, $argument);
            $argument = $way === 'chain' ? $future : 0;
        }
        foreach ($way === 'chain' ? [$future] : $futures as $future) {
            $future->await();
        }
    });
}
