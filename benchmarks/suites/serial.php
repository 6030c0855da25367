<?php

/** Plain PHP on one core. */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

function map(string $kind): float
{
    [$task, $items] = workload($kind);
    return seconds_each(1, fn (): array => array_map($task, $items), 3);
}

function there_and_back(string $kind, int $count): float
{
    $value = payload($kind, $count);
    return seconds_each(1, fn (): mixed => unserialize(serialize(unserialize(serialize($value)))));
}

/** Runs `php -r ''` that many times at once, with the options that this PHP has. */
function start_processes(int $count): float
{
    $command = [PHP_BINARY, ...array_slice(explode("\0", file_get_contents('/proc/self/cmdline')), 1, -3), '-r', ''];
    return seconds_each(1, function () use ($command, $count): void {
        $processes = array_map(fn (): mixed => proc_open($command, [], $pipes), range(1, $count));
        if (array_filter(array_map(proc_close(...), $processes))) {
            throw new \RuntimeException('PHP failed');
        }
    });
}

/** The least that a round trip to a sleeping worker can cost: one byte each way over a pipe. */
function pipe_round_trip(): float
{
    $child = proc_open(['cat'], [['pipe', 'r'], ['pipe', 'w']], $pipes);
    $seconds = seconds_each(2000, function () use ($pipes): void {
        for ($i = 0; $i < 2000; $i++) {
            fwrite($pipes[0], 'x');
            fread($pipes[1], 1);
        }
    });
    fclose($pipes[0]);
    proc_close($child);
    return $seconds;
}
