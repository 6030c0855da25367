--TEST--
Subtasks, actors, retries, priorities, inputs and Locals work with lanes, and inline
--FILE--
<?php

use TaskPool\Actor;
use TaskPool\Backend;
use TaskPool\Channel;
use TaskPool\Local;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../support/helpers.inc';

function fibonacci(Pool $pool, int $n)
{
    if ($n < 2) {
        usleep(100);
        return $n;
    }
    return $pool->submit('fibonacci', $pool, $n - 1)->await() + $pool->submit('fibonacci', $pool, $n - 2)->await();
}

foreach ([[Backend::Auto, 3], [Backend::Inline, 1], [Backend::Inline, 3]] as [$backend, $concurrency]) {
    $pool = new Pool(1, backend: $backend, concurrency: $concurrency);
    $results = [$pool->submit('fibonacci', $pool, 8)->await()];

    $lists = [new Actor(fn () => new ArrayObject(), $backend), new Actor(fn () => new ArrayObject(), $backend)];
    $pool->map(fn (int $n) => $lists[$n % 2]->call('append', $n)->await(), range(1, 9));
    $results[] = $lists[0]->call('count')->await() . '+' . $lists[1]->call('count')->await();

    $attempts = new Channel();
    array_map($attempts->send(...), [false, false, 'third']);
    $flaky = fn () => $attempts->recv() ?: throw new LogicException();
    $input = $pool->submit(new Task($flaky, retries: 2, retryOn: [LogicException::class], backoff: 0.001));
    $results[] = $pool->submit('strtoupper', $input)->await();

    $local = new Local(fn () => usleep(2000) ?? random_bytes(8));
    $results[] = count(array_unique($pool->map(fn () => $local->get(), range(1, 6))));

    $results[] = $pool->submit(fn () => (new Pool(1, backend: $backend))->submit(fn () => 'nested')->await())->await();

    [$gate, $order] = [new Channel(), new Channel()];
    array_map(fn () => $pool->submit(fn () => $gate->recv()), range(1, $concurrency));
    wait_until(fn () => $pool->stats()->running === $concurrency);
    array_map(fn (int $n) => $pool->submit(new Task(fn () => $order->send($n), priority: $n)), [1, 3, 2]);
    array_map($gate->send(...), range(1, $concurrency));
    $results[] = $order->recv() . $order->recv() . $order->recv();
    echo implode(' ', $results), "\n";
}

$pool = new Pool(2, concurrency: 4, minWorkers: 0, idleTimeout: 0.005);
echo array_sum($pool->map(fn (int $n) => usleep($n * 3000) ?? $n, range(1, 10))), "\n";
wait_until(fn () => $pool->stats()->workers === 0);
echo $pool->submit(fn () => 'grown again')->await(), "\n";
?>
--EXPECT--
21 4+5 THIRD 1 nested 321
21 4+5 THIRD 1 nested 321
21 4+5 THIRD 1 nested 321
55
grown again
