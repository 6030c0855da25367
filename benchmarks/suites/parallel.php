<?php

/** ext-parallel. It has no pool, so tasks go to its runtimes in turn. */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

use parallel\{Channel, Runtime};

function round_trip(): float
{
    $runtime = new Runtime();
    // It gives no future for a task that returns nothing.
    $task = static fn () => null;
    return seconds_each(2000, function () use ($runtime, $task): void {
        for ($i = 0; $i < 2000; $i++) {
            $runtime->run($task)->value();
        }
    });
}

function pipelined(): float
{
    $runtimes = [new Runtime(), new Runtime()];
    $task = static fn () => null;
    return seconds_each(20_000, function () use ($runtimes, $task): void {
        for ($futures = [], $i = 0; $i < 20_000; $i++) {
            $futures[] = $runtimes[$i & 1]->run($task);
        }
        foreach ($futures as $future) {
            $future->value();
        }
    });
}

function there_and_back(string $kind, int $count): float
{
    $value = payload($kind, $count);
    $runtime = new Runtime();
    return seconds_each(1, fn (): mixed => $runtime->run(static fn (mixed $value): mixed => $value, [$value])->value());
}

function first_time(string $kind, int $count): float
{
    $value = payload($kind, $count);
    $runtime = new Runtime();
    $runtime->run(static fn () => null)->value();
    return seconds_once(fn (): mixed => $runtime->run(static fn (mixed $value): mixed => $value, [$value])->value());
}

function channel(): float
{
    $runtime = new Runtime();
    $channel = new Channel(Channel::Infinite);
    return seconds_each(200_000, function () use ($runtime, $channel): void {
        $receiver = $runtime->run(static function (Channel $channel): bool {
            for ($i = 0; $i < 200_000; $i++) {
                $channel->recv();
            }
            return true;
        }, [$channel]);
        for ($i = 0; $i < 200_000; $i++) {
            $channel->send($i);
        }
        $receiver->value();
    });
}

function start(): float
{
    return seconds_each(1, function (): void {
        $runtime = new Runtime();
        $runtime->run(static fn () => null)->value();
        $runtime->close();
    }, 101);
}
