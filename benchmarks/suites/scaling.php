<?php

/** The cost for each item, at a given number of items. */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

use TaskPool\{Channel, Pool};

use function TaskPool\{await_all, memory};

/** Keeps the pool's one worker busy while `$action` runs. */
function while_held_up(Pool $pool, \Closure $action): mixed
{
    $gate = new Channel(0);
    $pool->submit(static fn (): array => [$gate->recv(), $gate->recv()]);
    $gate->send('started');
    $result = $action();
    $gate->send('go on');
    $pool->submit(static fn () => null)->await();
    return $result;
}

function queue(Pool $pool, int $count): int
{
    return while_held_up($pool, function () use ($pool, $count): int {
        $task = static fn () => null;
        $before = memory()['total']->live + memory_get_usage();
        for ($i = 0; $i < $count; $i++) {
            $pool->submit($task);
        }
        return memory()['total']->live + memory_get_usage() - $before;
    });
}

function queued_time(int $count): float
{
    $pool = new Pool(1);
    return seconds_each($count, fn (): int => queue($pool, $count), 3);
}

function queued_bytes(int $count): float
{
    return queue(new Pool(1), $count) / $count;
}

function array_time(int $count): float
{
    $pool = new Pool(1);
    $rows = payload('rows', $count);
    return seconds_each($count, fn (): int => $pool->submit(count(...), $rows)->await());
}

/** For work that happens once: each repeat has a new pool. */
function first_time_each(int $count, \Closure $work): float
{
    for ($times = []; count($times) < 3;) {
        $pool = new Pool(1);
        $pool->submit(static fn () => null)->await();
        $action = $work($pool, count($times));
        $start = hrtime(true);
        $action();
        $times[] = (hrtime(true) - $start) / 1e9 / $count;
    }
    sort($times);
    return $times[1];
}

function closure_time(int $count): float
{
    return first_time_each($count, function (Pool $pool) use ($count): \Closure {
        $tasks = array_map(fn (int $n): \Closure => eval("return static fn () => $n;"), range(1, $count));
        return fn (): array => await_all(array_map($pool->submit(...), $tasks));
    });
}

function class_time(int $count): float
{
    return first_time_each($count, function (Pool $pool, int $repeat) use ($count): \Closure {
        $names = array_map(fn (int $n): string => "C{$repeat}_$n", range(1, $count));
        $file = tempnam(sys_get_temp_dir(), 'taskpool');
        register_shutdown_function(unlink(...), $file);
        $classes = array_map(fn (string $name): string => "final class $name { public int \$n = 1; }", $names);
        file_put_contents($file, '<?php ' . implode("\n", $classes));
        require $file;
        return fn (): array => $pool->map(static fn (string $name): object => new $name(), $names);
    });
}

function channel_time(int $count): float
{
    $pool = new Pool(1);
    return seconds_each($count, function () use ($pool, $count): void {
        $channels = array_map(fn (): Channel => new Channel(), range(1, $count));
        $pool->map(static fn (Channel $channel) => $channel->send(1), $channels);
        array_map(fn (Channel $channel): int => $channel->recv(), $channels);
    }, 3);
}
