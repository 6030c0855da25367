<?php

/** Tasks that use their own pool, and calls to an actor. */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

use TaskPool\{Actor, Backend, Channel, Pool};

final class Counter
{
    private int $count = 0;

    public function add(): int
    {
        return ++$this->count;
    }
}

/** With a pool, it hands over one half of each list that is long enough to be worth a task, and sorts the other. */
function merge_sort(array $list, ?Pool $pool): array
{
    if (count($list) < 2) {
        return $list;
    }
    [$left, $right] = array_chunk($list, intdiv(count($list) + 1, 2));
    if ($pool && count($list) > 10_000) {
        $future = $pool->submit(merge_sort(...), $right, $pool);
        [$left, $right] = [merge_sort($left, $pool), $future->await()];
    } else {
        [$left, $right] = [merge_sort($left, null), merge_sort($right, null)];
    }
    for ($merged = [], $i = $j = 0; $i < count($left) && $j < count($right);) {
        $merged[] = $left[$i] <= $right[$j] ? $left[$i++] : $right[$j++];
    }
    return [...$merged, ...array_slice($left, $i), ...array_slice($right, $j)];
}

function sorting(string $way): float
{
    mt_srand(1);
    $list = array_map(static fn (): int => mt_rand(), range(1, 300_000));
    $pool = $way === 'serial' ? null : new Pool(2, backend: $way === 'processes' ? Backend::Processes : Backend::Auto);
    $sort = fn (): array => $pool ? $pool->submit(merge_sort(...), $list, $pool)->await() : merge_sort($list, null);
    return seconds_each(1, $sort, 3);
}

function descend(Pool $pool, int $levels): int
{
    return $levels ? 1 + $pool->submit(descend(...), $pool, $levels - 1)->await() : 0;
}

function deep_chain(): float
{
    $pool = new Pool(1);
    return seconds_each(1000, fn (): int => $pool->submit(descend(...), $pool, 1000)->await());
}

/** Each call is awaited before the next. */
function actor_call(string $caller): float
{
    $actor = new Actor(static fn (): Counter => new Counter());
    $calls = static function () use ($actor): void {
        for ($i = 0; $i < 5000; $i++) {
            $actor->call('add')->await();
        }
    };
    if ($caller === 'submitter') {
        return seconds_each(5000, $calls);
    }
    $pool = new Pool(1, backend: $caller === 'process' ? Backend::Processes : Backend::Auto);
    return seconds_each(5000, fn (): mixed => $pool->submit($calls)->await());
}

/** A worker process waits for each message, as the caller of an actor does for each result. */
function process_message(): float
{
    $pool = new Pool(1, backend: Backend::Processes);
    [$requests, $replies] = [new Channel(), new Channel()];
    return seconds_each(2 * 5000, function () use ($pool, $requests, $replies): void {
        $caller = $pool->submit(static function () use ($requests, $replies): void {
            for ($i = 0; $i < 5000; $i++) {
                $requests->send($i);
                $replies->recv();
            }
        });
        for ($i = 0; $i < 5000; $i++) {
            $replies->send($requests->recv());
        }
        $caller->await();
    });
}
