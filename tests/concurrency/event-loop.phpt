--TEST--
With a waiter, tasks share their thread's event loop, and a stop there disturbs no neighbour
--SKIPIF--
<?php

require __DIR__ . '/../support/needs-libraries.inc';
?>
--FILE--
<?php

use TaskPool\Backend;
use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../support/revolt.inc';

final class Arrivals
{
    public static int $count = 0;
}

$bootstrap = fn () => TaskPool\set_waiter(new TaskPool\Revolt\Waiter());
foreach ([Backend::Auto, Backend::Inline] as $backend) {
    $pool = new Pool(1, bootstrap: $bootstrap, backend: $backend, concurrency: 10);
    $meet = new Task(function (int $n) {
        echo $n;
        for (Arrivals::$count++; Arrivals::$count < 5;) {
            Amp\delay(0.001);
        }
        usleep(100);
        echo Amp\async(fn () => Amp\delay(0.001) ?? $n)->await();
    }, captureOutput: true);
    $futures = array_map(fn (int $n) => $pool->submit($meet, $n), range(1, 5));
    TaskPool\await_all($futures);
    show_json(array_map(fn ($future) => $future->output(), $futures));

    $gate = new Channel();
    $neighbour = $pool->submit(fn () => Amp\async(fn () => $gate->recv())->await());
    try {
        $pool->submit(new Task(function () use ($gate) {
            try {
                Amp\delay(600);
            } finally {
                Amp\delay(0.001);
                $gate->send('cleaned up');
            }
        }, timeout: 0.05))->await();
    } catch (TaskPool\TaskTimeoutException) {
        echo $neighbour->await(), "\n";
    }
    echo $pool->submit(fn () => $pool->submit(fn () => Amp\delay(0.001) ?? 'a subtask')->await())->await(), "\n";
    $pool->submit(fn () => Amp\delay(600));
    wait_until(fn () => $pool->stats()->running === 1);
    $pool->cancel();
    echo $pool->stats()->restarts, " restarts\n";
}

$pool = new Pool(1, bootstrap: $bootstrap, concurrency: 10);
$neighbour = $pool->submit(fn () => Amp\delay(600));
$pool->submit(fn () => Revolt\EventLoop::delay(0, fn () => throw new LogicException('in a callback')))->await();
show_thrown($neighbour->await(...));
echo $pool->submit(fn () => Amp\delay(0.001) ?? 'a later task works')->await(), "\n";

$pool = new Pool(1, concurrency: 10);
show_json($pool->map(fn (int $n) => Amp\delay(0.001) ?? $n, [1, 2, 3]));

$pool = new Pool(1, bootstrap: $bootstrap, concurrency: 10);
show_thrown($pool->submit(fn () => Amp\async(fn () => $pool->submit(fn () => 1))->await())->await(...));

TaskPool\set_waiter(null);
$pool = new Pool(3, backend: Backend::Inline);
show_json($pool->map(fn (int $n) => Amp\delay(0.001) ?? $n, [4, 5, 6], batchSize: 1));
?>
--EXPECTF--
["11","22","33","44","55"]
cleaned up
a subtask
0 restarts
["11","22","33","44","55"]
cleaned up
a subtask
0 restarts
TaskPool\WorkerError: %SThe event loop threw %sin a callback%s
a later task works
[1,2,3]
Error: Only a task itself can submit to its pool: %s
[4,5,6]
