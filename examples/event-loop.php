<?php

/**
 * Runs CPU-bound tasks from a Revolt event loop. Each wait suspends only its own fiber, so the loop stays free, and it
 * sleeps while nothing happens. In a checkout, scripts/lib/install-libraries installs Revolt; in your own project,
 * require revolt/event-loop and taskpool/bridges.
 */

declare(strict_types=1);

use Revolt\EventLoop;
use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Revolt\Waiter;
use TaskPool\Task;
use TaskPool\TaskTimeoutException;

require_once __DIR__ . '/../bridges/vendor/autoload.php';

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

TaskPool\set_waiter(new Waiter());
$pool = new Pool(2);
$limits = new Channel();

// Each callback runs in a fiber. This one waits for limits, and for the workers to count.
EventLoop::queue(function () use ($pool, $limits): void {
    foreach ($limits as $limit) {
        echo $pool->submit('count_primes', $limit)->await(), " primes below $limit\n";
    }
    try {
        $pool->submit(new Task('count_primes', timeout: 0.1), PHP_INT_MAX)->await();
    } catch (TaskTimeoutException $error) {
        echo $error->getMessage(), "\n";
    }
});

EventLoop::defer(function () use ($limits): void {
    echo "The loop is free while a fiber waits\n";
    array_map($limits->send(...), [1_000, 10_000, 100_000]);
    $limits->close();
});

// This returns once no fiber waits: an idle pool does not keep the loop alive.
EventLoop::run();
