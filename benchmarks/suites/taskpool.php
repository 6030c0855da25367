<?php

declare(strict_types=1);

namespace TaskPool\Benchmarks;

use TaskPool\{Backend, Channel, Pool, Shared};

function pool(int $workers, string $backend = 'auto'): Pool
{
    return new Pool($workers, backend: $backend === 'processes' ? Backend::Processes : Backend::Auto);
}

function round_trips(Pool $pool, \Closure $task): float
{
    return seconds_each(5000, function () use ($pool, $task): void {
        for ($i = 0; $i < 5000; $i++) {
            $pool->submit($task)->await();
        }
    });
}

function round_trip(int $workers = 1, string $backend = 'auto'): float
{
    return round_trips(pool($workers, $backend), static fn () => null);
}

function read_shared(): float
{
    // 104 MB: each element takes 16 bytes.
    $shared = new Shared(range(1, 6_500_000));
    return round_trips(pool(1), static fn (): int => $shared->get()[5_000_000]);
}

function pipelined(int $workers = 2, string $backend = 'auto'): float
{
    return pipelined_empty_tasks(pool($workers, $backend));
}

function map(string $kind, int $workers = 2, string $backend = 'auto'): float
{
    [$task, $items] = workload($kind);
    $pool = pool($workers, $backend);
    return seconds_each(1, fn (): array => $pool->map($task, $items), 3);
}

function there_and_back(string $kind, int $count): float
{
    $value = payload($kind, $count);
    $pool = pool(1);
    return seconds_each(1, fn (): mixed => $pool->submit(static fn (mixed $value): mixed => $value, $value)->await());
}

function first_time(string $kind, int $count): float
{
    $value = payload($kind, $count);
    $pool = pool(1);
    $pool->submit(static fn () => null)->await();
    return seconds_once(fn (): mixed => $pool->submit(static fn (mixed $value): mixed => $value, $value)->await());
}

function channel(string $backend = 'auto'): float
{
    $pool = pool(1, $backend);
    $channel = new Channel();
    return seconds_each(200_000, function () use ($pool, $channel): void {
        $receiver = $pool->submit(static function () use ($channel): void {
            for ($i = 0; $i < 200_000; $i++) {
                $channel->recv();
            }
        });
        for ($i = 0; $i < 200_000; $i++) {
            $channel->send($i);
        }
        $receiver->await();
    });
}

/** A worker sends to the script, or with `$to` "worker" to a second worker. */
function channel_from_worker(string $to, string $backend = 'auto', ?int $capacity = null): float
{
    $pool = pool(2, $backend);
    $channel = new Channel($capacity);
    $receive = static function () use ($channel): void {
        for ($i = 0; $i < 200_000; $i++) {
            $channel->recv();
        }
    };
    return seconds_each(200_000, function () use ($pool, $channel, $receive, $to): void {
        $sender = $pool->submit(static function () use ($channel): void {
            for ($i = 0; $i < 200_000; $i++) {
                $channel->send($i);
            }
        });
        $to === 'worker' ? $pool->submit($receive)->await() : $receive();
        $sender->await();
    });
}

function start(): float
{
    return seconds_each(1, function (): void {
        $pool = pool(1);
        $pool->submit(static fn () => null)->await();
        $pool->close();
    }, 101);
}

function start_processes(int $workers): float
{
    return seconds_each(1, function () use ($workers): void {
        $pool = pool($workers, 'processes');
        $pool->broadcast(static fn () => null);
        $pool->close();
    });
}

/** A worker process's first use of a library, which `$others` of its pool have used before it. */
function load_parser(int $others): float
{
    $pool = pool(2, 'processes');
    $pids = $pool->broadcast('getmypid');
    $loadIn = static function (int $pid): float {
        if ($pid !== getmypid()) {
            return 0;
        }
        $start = hrtime(true);
        parsing()[0](__DIR__ . '/../lib/sample.php');
        return (hrtime(true) - $start) / 1e9;
    };
    if ($others) {
        $pool->broadcast($loadIn, $pids[0]);
    }
    return max($pool->broadcast($loadIn, $pids[1]));
}

/** Percent of one core. */
function idle(int $workers): float
{
    $pool = pool($workers);
    $pool->broadcast(static fn () => null);
    $used = function (): float {
        $usage = getrusage();
        return $usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']
            + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e6;
    };
    $before = $used();
    usleep(500_000);
    return ($used() - $before) / 0.5 * 100;
}
