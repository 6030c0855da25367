<?php

use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

const ALLOWED_GROWTH = 1024;

/** For shapes that start a worker each time, at a millisecond or more. It still shows a leak of 32 bytes a start. */
const SHORT_WINDOW = 40;

function collected_heap()
{
    gc_collect_cycles();
    return memory_get_usage();
}

/** Overwrites the numbers in place, so that taking a reading does not grow the heap that it reads. */
function read_memory(Pool $pool, array &$reading)
{
    wait_until(fn () => $pool->stats()->pending + $pool->stats()->running === 0);
    $reading['worker heap'] = array_sum($pool->broadcast('collected_heap'));
    $reading['submitter heap'] = collected_heap();
    foreach (TaskPool\memory() as $category => $gauge) {
        $reading[$category] = $gauge->used;
    }
}

/**
 * Calls $shape($pool, $number) for a warm-up and then for each window.
 * Returns, for each window, how much each heap and each gauge category grew in it.
 */
function measure_growth(Closure $shape, Pool $pool, int $warmup, array $windows)
{
    $names = ['worker heap', 'submitter heap', ...array_keys(TaskPool\memory())];
    $readings = array_map(fn () => array_fill_keys($names, 0), [$warmup, ...$windows]);
    /* A first pass pays for the readings themselves. */
    foreach (array_keys($readings) as $phase) {
        read_memory($pool, $readings[$phase]);
    }
    $number = 0;
    foreach ([$warmup, ...$windows] as $phase => $count) {
        for ($i = 0; $i < $count; $i++) {
            $shape($pool, $number++);
        }
        read_memory($pool, $readings[$phase]);
    }
    $growth = [];
    foreach (array_keys($windows) as $window) {
        foreach ($names as $name) {
            $growth[$window][$name] = $readings[$window + 1][$name] - $readings[$window][$name];
        }
    }
    return $growth;
}

/** A one-off allocation lands in the first window, and a leak shows in both. */
function check_shape(string $name, Closure $shape, Pool $pool = new Pool(1), int $window = 1000)
{
    [$first, $second] = measure_growth($shape, $pool, intdiv($window, 5), [$window, $window]);
    $pool->close();
    $leaks = array_filter($second, fn ($bytes) => $bytes > ALLOWED_GROWTH);
    echo $name, ': ', $leaks ? 'LEAKS' : 'steady', "\n";
    foreach ($leaks as $where => $bytes) {
        echo "  $where: $first[$where] bytes in the first window, $bytes in the second\n";
    }
}

/** The commonest shape: submit, then await. */
function check_task(string $name, callable|TaskPool\Task $task, mixed ...$arguments)
{
    check_shape($name, fn (Pool $pool) => $pool->submit($task, ...$arguments)->await());
}

/** A shape about a failure proves nothing unless it fails that way. */
function expect_thrown(string $class, Closure $action)
{
    try {
        $action();
    } catch (Throwable $error) {
        return $error instanceof $class ? $error : throw $error;
    }
    throw new LogicException("No $class was thrown");
}
