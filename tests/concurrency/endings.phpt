--TEST--
A fatal error fails all of a worker's tasks, while exit() and renewal let them finish
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

$pool = new Pool(1, concurrency: 4);
$gate = new Channel();
$waiting = [$pool->submit(fn () => $gate->recv()), $pool->submit(fn () => sleep(600))];
$fatal = $pool->submit(fn () => eval('function twice() {} function twice() {}'));
foreach ([$fatal, ...$waiting] as $future) {
    show_thrown($future->await(...));
}

$neighbour = $pool->submit(fn () => $gate->recv());
show_thrown($pool->submit(fn () => exit(3))->await(...));
$gate->send('survived exit()');
echo $neighbour->await(), "\n";

$neighbour = $pool->submit(fn () => $GLOBALS['old'] = $gate->recv());
wait_until(fn () => $pool->stats()->running === 1);
$pool->reload();
$later = $pool->submit(fn () => $GLOBALS['old'] ?? 'a new worker');
$gate->send('survived reload()');
echo $neighbour->await(), "\n", $later->await(), "\n", $pool->stats()->restarts, " restarts\n";

$pool = new Pool(1, maxTasksPerWorker: 3, concurrency: 8);
echo implode(' ', $pool->map(function () {
    $count = $GLOBALS['count'] = ($GLOBALS['count'] ?? 0) + 1;
    usleep(1000);
    return $count;
}, range(1, 7))), "\n";

$pool = new Pool(1, concurrency: 4);
$stuck = [$pool->submit(fn () => $gate->recv()), $pool->submit(fn () => $gate->recv())];
$late = $pool->submit(fn () => usleep(20000) ?? 'finished');
$pool->close();
echo $late->await(), "\n";
array_map(fn ($future) => show_thrown($future->await(...)), $stuck);
?>
--EXPECTF--
TaskPool\WorkerError: %sCannot redeclare %s
TaskPool\WorkerError: %sCannot redeclare %s (in other code that this worker ran at the same time)%S
TaskPool\WorkerError: %sCannot redeclare %s (in other code that this worker ran at the same time)%S
TaskPool\WorkerError: %Sexit(3) was called%S
survived exit()
survived reload()
a new worker
3 restarts
1 2 3 1 2 3 1
finished
TaskPool\ClosedException: %s
TaskPool\ClosedException: %s
