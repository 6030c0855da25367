<?php

/** Swoole's threads. They run files, not closures, so these send bare values through its queues. */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

use Swoole\Thread;
use Swoole\Thread\Queue;

/** The thread takes values in groups of `$group`, and sends the last of each back. */
function with_echo(int $group, \Closure $measure): float
{
    [$in, $out] = [new Queue(), new Queue()];
    $thread = new Thread(__DIR__ . '/swoole-echo.php', $in, $out, $group);
    $seconds = $measure($in, $out);
    $in->push('stop', Queue::NOTIFY_ONE);
    $thread->join();
    return $seconds;
}

function there_and_back(string $kind, int $count): float
{
    $value = payload($kind, $count);
    return with_echo(1, fn (Queue $in, Queue $out): float => seconds_each(1, function () use ($in, $out, $value): void {
        $in->push($value, Queue::NOTIFY_ONE);
        $out->pop(-1);
    }));
}

function channel(): float
{
    return with_echo(200_000, function (Queue $in, Queue $out): float {
        return seconds_each(200_000, function () use ($in, $out): void {
            for ($i = 0; $i < 200_000; $i++) {
                $in->push($i, Queue::NOTIFY_ONE);
            }
            $out->pop(-1);
        });
    });
}
