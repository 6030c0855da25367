<?php

/**
 * Runs CPU-bound tasks from an Amp 2 event loop without blocking it, and without polling: the loop sleeps on the
 * pool's completion stream. Needs Amp on the include path (Debian: apt install php-amphp-amp).
 */

declare(strict_types=1);

use Amp\Deferred;
use Amp\Loop;
use Amp\Promise;
use TaskPool\Future;
use TaskPool\Pool;
use TaskPool\Task;
use TaskPool\TaskTimeoutException;

require_once 'Amp/autoload.php';
require_once 'Amp/functions.php';
require_once 'Amp/Internal/functions.php';

/** Gives a pool's results as promises. */
final class LoopPool
{
    private readonly string $watcher;
    private int $unfinished = 0;

    public function __construct(private readonly Pool $pool)
    {
        $this->watcher = Loop::onReadable($pool->completionStream(), fn () => $pool->dispatch());
        // The watcher keeps the loop alive only while there is something to wait for.
        Loop::disable($this->watcher);
    }

    public function submit(callable|Task $task, mixed ...$args): Promise
    {
        $deferred = new Deferred();
        $this->pool->submit($task, ...$args)->onDone(fn (Future $future) => $this->settle($deferred, $future));
        $this->unfinished++;
        Loop::enable($this->watcher);
        return $deferred->promise();
    }

    private function settle(Deferred $deferred, Future $future): void
    {
        if (--$this->unfinished === 0) {
            Loop::disable($this->watcher);
        }
        try {
            $result = $future->await();
        } catch (Throwable $error) {
            $deferred->fail($error);
            return;
        }
        $deferred->resolve($result);
    }
}

function count_primes(int $limit): int
{
    $count = 0;
    for ($number = 2; $number < $limit; $number++) {
        $divisor = 2;
        while ($divisor * $divisor <= $number && $number % $divisor !== 0) {
            $divisor++;
        }
        $count += (int) ($divisor * $divisor > $number);
    }
    return $count;
}

Loop::run(function (): Generator {
    $pool = new LoopPool(new Pool(2));
    $limits = [1_000, 10_000, 100_000];
    $counts = array_map(fn (int $limit) => $pool->submit('count_primes', $limit), $limits);
    Loop::defer(fn () => print("The loop is free while the workers count\n"));
    foreach (yield $counts as $index => $count) {
        echo "$count primes below $limits[$index]\n";
    }

    try {
        yield $pool->submit(new Task('count_primes', timeout: 0.1), PHP_INT_MAX);
    } catch (TaskTimeoutException $error) {
        echo $error->getMessage(), "\n";
    }
});
