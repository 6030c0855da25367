<?php

/** $context and $around, $progress, reduce(), reload() and Local::reset(), each beside the same work without it. */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

use TaskPool\{Local, Pool};

function empty_tasks(string $hooks): float
{
    $pool = $hooks === 'none' ? new Pool(2) : new Pool(
        2,
        context: static fn (): string => 'tenant 7',
        around: static function (\Closure $task, string $tenant): mixed {
            try {
                $GLOBALS['tenant'] = $tenant;
                return $task();
            } finally {
                $GLOBALS['tenant'] = null;
            }
        },
    );
    return pipelined_empty_tasks($pool);
}

function local_value(string $use): float
{
    $pool = new Pool(1);
    $local = new Local(static fn (): object => new \stdClass());
    $task = $use === 'reset'
        ? static fn (): bool => $local->get() && $local->reset()
        : static fn (): bool => !$local->get();
    return seconds_each(5000, function () use ($pool, $task): void {
        for ($i = 0; $i < 5000; $i++) {
            $pool->submit($task)->await();
        }
    });
}

function small_map(string $progress): float
{
    $pool = new Pool(2);
    [$task, $items] = workload('small');
    $report = $progress === 'none' ? false : static fn (int $done, ?int $total): string => "$done of $total";
    return seconds_each(1, fn (): array => $pool->map($task, $items, progress: $report));
}

/** Counts the words of this project's sources and tests, ten times over. */
function word_count(string $way): float
{
    $files = [];
    foreach (['src', 'tests'] as $folder) {
        $tree = new \RecursiveDirectoryIterator(__DIR__ . "/../../$folder", \FilesystemIterator::SKIP_DOTS);
        array_push($files, ...array_keys(iterator_to_array(new \RecursiveIteratorIterator($tree))));
    }
    $files = array_merge(...array_fill(0, 10, $files));
    $count = static fn (string $file): array => array_count_values(str_word_count(file_get_contents($file), 1));
    $merge = static function (array $all, array $more): array {
        foreach ($more as $word => $times) {
            $all[$word] = ($all[$word] ?? 0) + $times;
        }
        return $all;
    };
    if ($way === 'reduce') {
        $pool = new Pool(2);
        return seconds_each(1, fn (): array => $pool->reduce($count, $merge, $files, []), 3);
    }
    // This is $merge written in place. Calling it would copy the totals for each file, and flatter reduce().
    return seconds_each(1, function () use ($count, $files): void {
        $all = [];
        foreach ($files as $file) {
            foreach ($count($file) as $word => $times) {
                $all[$word] = ($all[$word] ?? 0) + $times;
            }
        }
    }, 3);
}

/** The submitter's peak heap while it sums a generator. */
function reduce_peak(int $count): float
{
    $numbers = static function () use ($count): \Generator {
        for ($number = 0; $number < $count; $number++) {
            yield $number;
        }
    };
    (new Pool(2))->reduce(static fn (int $n): int => $n, static fn (int $a, int $b): int => $a + $b, $numbers());
    return memory_get_peak_usage();
}

function reloading(string $way): float
{
    $pool = new Pool(2);
    return seconds_each(20, function () use ($pool, $way): void {
        for ($i = 0; $i < 20; $i++) {
            $pool->reload(wait: $way === 'wait');
            $way === 'wait' || $pool->broadcast(static fn () => null);
        }
    });
}
