<?php

/** Usage: fibers.php. What waits cost under Revolt. It needs what scripts/lib/install-libraries installs. */

declare(strict_types=1);

use Amp\Parallel\Worker\ContextWorkerFactory;
use Revolt\EventLoop;
use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Revolt\Waiter;

require __DIR__ . '/../bridges/vendor/autoload.php';
require __DIR__ . '/lib/EmptyAmpTask.php';

const FIBERS = 10_000;

function seconds_for(Closure $work): float
{
    $start = hrtime(true);
    $work();
    return (hrtime(true) - $start) / 1e9;
}

/** @param list<float> $values */
function median(array $values): float
{
    sort($values);
    return $values[intdiv(count($values), 2)];
}

function show_round_trip(string $name, int $count, Closure $trip): void
{
    $round = function () use ($count, $trip): void {
        for ($i = 0; $i < $count; $i++) {
            $trip();
        }
    };
    printf("%-52s %8.1f µs\n", $name, median(array_map(fn () => seconds_for($round), range(1, 5))) / $count * 1e6);
}

function compare_round_trips(Pool $pool): void
{
    show_round_trip('Round trip', 5000, fn () => $pool->submit(fn () => 1)->await());

    // The task can end only once the loop has run, so this wait is always suspended.
    $gate = new Channel();
    show_round_trip('Round trip that is made to suspend', 2000, function () use ($pool, $gate): void {
        EventLoop::queue($gate->send(...), 1);
        $pool->submit(fn () => $gate->recv())->await();
    });

    $worker = (new ContextWorkerFactory(__DIR__ . '/lib/EmptyAmpTask.php'))->create();
    show_round_trip('Round trip of amphp/parallel', 500, fn () => $worker->submit(new EmptyAmpTask())->await());
    $worker->shutdown();
}

/** Returns the time of a map() in a fiber, and the most that a 1 ms timer was late meanwhile. */
function map_beside_timer(Closure $map): array
{
    $latest = 0;
    $last = hrtime(true);
    $tick = function () use (&$latest, &$last): void {
        $latest = max($latest, hrtime(true) - $last - 1e6);
        $last = hrtime(true);
    };
    $timer = EventLoop::repeat(0.001, $tick);
    $seconds = Amp\async(fn () => seconds_for($map))->await();
    EventLoop::cancel($timer);
    $tick();
    return [$seconds, $latest / 1e9];
}

function compare_maps(string $name, Closure $map): void
{
    $blocking = $suspending = [];
    for ($round = 0; $round < 9; $round++) {
        $waiter = TaskPool\set_waiter(null);
        $blocking[] = seconds_for($map);
        TaskPool\set_waiter($waiter);
        $suspending[] = map_beside_timer($map);
    }
    printf(
        "%-52s %8.1f ms, blocking %.1f ms; the timer is at most %.1f ms late\n",
        $name,
        median(array_column($suspending, 0)) * 1e3,
        median($blocking) * 1e3,
        median(array_column($suspending, 1)) * 1e3,
    );
}

function show_many_fibers(Pool $pool): void
{
    $gate = new Channel();
    $task = fn () => iterator_count($gate);
    $fibers = array_map(fn () => Amp\async(fn () => $pool->submit($task)->await()), range(1, FIBERS));
    Amp\delay(0);
    $watchers = array_filter(
        EventLoop::getIdentifiers(),
        fn (string $id) => EventLoop::getType($id) === EventLoop\CallbackType::Readable
            && EventLoop::isEnabled($id) && EventLoop::isReferenced($id),
    );
    $gate->close();
    $name = sprintf('Resume %d fibers that wait on %d descriptor', FIBERS, count($watchers));
    printf("%-52s %8.1f ms\n", $name, seconds_for(fn () => Amp\Future\await($fibers)) * 1e3);
}

// PHP gives each fiber 16 KB of its heap.
ini_set('memory_limit', '1G');
// What amphp/parallel depends on may be older than this PHP.
error_reporting(E_ALL & ~E_DEPRECATED);
TaskPool\set_waiter(new Waiter());
$pool = new Pool(2);
echo $pool->stats()->backend->name, ", 2 workers\n";
compare_round_trips($pool);
$few = range(1, 30_000);
$many = range(1, 1_000_000);
compare_maps('map() of 30,000 trivial items', fn () => $pool->map(fn (int $n) => $n + 1, $few));
compare_maps('map() of 1,000,000 trivial items', fn () => $pool->map(fn (int $n) => $n + 1, $many));
compare_maps('map() of 30,000 items that hash 4 KB', fn () => $pool->map(fn () => md5(str_repeat('x', 4096)), $few));
show_many_fibers($pool);
