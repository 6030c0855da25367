--TEST--
A pool with minWorkers grows as tasks queue up, and shrinks when its workers are idle
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/../support/helpers.inc';

/** Returns once that many tasks have run at the same time. */
function run_together(Pool $pool, int $count, int $priority = 0)
{
    [$arrived, $gate] = [new Channel(), new Channel()];
    $task = new Task(fn () => [$arrived->send(true), $gate->recv()], priority: $priority);
    $futures = array_map(fn () => $pool->submit($task), range(1, $count));
    array_map(fn () => $arrived->recv(), $futures);
    $workers = $pool->stats()->workers;
    array_map($gate->send(...), range(1, $count));
    TaskPool\await_all($futures);
    return $workers;
}

echo "-- only as many as are needed\n";
$pool = new Pool(6, minWorkers: 1, idleTimeout: INF);
for ($i = 0; $i < 300; $i++) {
    $pool->submit('abs', $i)->await();
}
var_dump($pool->stats()->workers, run_together($pool, 3), run_together($pool, 4, priority: 1));
var_dump(count($pool->broadcast('time')), $pool->submit(fn () => $pool->stats()->workers)->await());
echo preg_replace('/.*^(taskpool_workers \d+).*/ms', '$1', TaskPool\prometheus()), "\n";
$pool->close();

echo "-- down to the minimum, and up again\n";
[$starts, $ends] = [new Channel(), new Channel()];
[$bootstrap, $teardown] = [fn () => $starts->send(1), fn () => $ends->send(1)];
$pool = new Pool(3, bootstrap: $bootstrap, teardown: $teardown, minWorkers: 1, idleTimeout: 0.02);
foreach ([1, 2] as $round) {
    var_dump(run_together($pool, 3));
    wait_until(fn () => $pool->stats()->workers === 1);
}
usleep(60_000);
var_dump(count($starts) - count($ends), count($ends) >= 4, count($pool->broadcast('time')), $pool->stats()->restarts);
$pool->close();

echo "-- none at all\n";
$pool = new Pool(2, queueSize: 0, minWorkers: 0, idleTimeout: 0);
var_dump($pool->stats()->workers, $pool->broadcast('time'));
$pool->reload(wait: true);
echo implode(' ', $pool->map(fn ($n) => $n * $n, range(1, 5))), "\n";
wait_until(fn () => $pool->stats()->workers === 0);
$last = $pool->submit(fn () => $pool->submit(fn () => 'subtask')->await());
$pool->close();
var_dump($last->await(), $pool->stats()->workers);
(new Pool(2, minWorkers: 0))->cancel();

echo "-- several tasks in each worker\n";
$pool = new Pool(3, concurrency: 2, minWorkers: 0, idleTimeout: 0.01);
foreach ([1, 2] as $round) {
    var_dump(run_together($pool, 6));
    wait_until(fn () => $pool->stats()->workers === 0);
}

echo "-- bad values\n";
show_thrown(fn () => new Pool(2, minWorkers: 3));
show_thrown(fn () => new Pool(minWorkers: -1));
show_thrown(fn () => new Pool(2, minWorkers: 1, idleTimeout: -1));
show_thrown(fn () => new Pool(2, idleTimeout: NAN));
?>
--EXPECTF--
-- only as many as are needed
int(1)
int(3)
int(4)
int(4)
int(4)
taskpool_workers 4
-- down to the minimum, and up again
int(3)
int(3)
int(1)
bool(true)
int(1)
int(0)
-- none at all
int(0)
array(0) {
}
1 4 9 16 25
string(7) "subtask"
int(0)
-- several tasks in each worker
int(3)
int(3)
-- bad values
ValueError: TaskPool\Pool::__construct(): Argument #%d ($minWorkers) must be between 0 and 2 ($workers)
ValueError: TaskPool\Pool::__construct(): Argument #%d ($minWorkers) must be between 0 and 1024
ValueError: TaskPool\Pool::__construct(): Argument #%d ($idleTimeout) must be a number of seconds, and not negative
ValueError: TaskPool\Pool::__construct(): Argument #%d ($idleTimeout) must be a number of seconds, and not negative
