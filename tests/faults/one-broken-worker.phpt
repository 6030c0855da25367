--TEST--
A worker whose bootstrap failed leaves the tasks to a healthy one, and warns once unless a task reports it
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

use function TaskPool\await_all;
use function TaskPool\worker_id;

require __DIR__ . '/../stopping/stopping.inc';

set_error_handler(function (int $level, string $message) {
    echo $level === E_USER_WARNING ? '  warning' : '  other', ": $message\n";
});
$onlyFirstWorks = fn () => worker_id() === 0 || throw new DomainException('no connection');
$noneWorks = fn () => throw new DomainException('no connection');

echo "one of three is healthy\n";
$pool = new Pool(3, bootstrap: $onlyFirstWorks);
$workers = await_all(array_map(fn () => $pool->submit(fn () => usleep(1000) ?? worker_id()), range(1, 100)), 30);
$items = $pool->map(fn ($n) => $n, range(1, 1000));
$pool->close();
echo json_encode(array_count_values($workers)), ' ', array_sum($items), "\n";

echo "a broadcast reports it\n";
$pool = new Pool(2, bootstrap: $onlyFirstWorks);
show_thrown(fn () => $pool->broadcast('time'));
for ($sum = 0, $n = 1; $n <= 50; $n++) {
    $sum += $pool->submit('abs', $n)->await(30);
}
$pool->close();
echo $sum, "\n";

echo "a broken worker is not a free one\n";
$pool = new Pool(2, queueSize: 0, bootstrap: $onlyFirstWorks);
show_thrown(fn () => $pool->broadcast('time'));
wait_until(fn () => $pool->stats()->running + $pool->stats()->pending === 0);
$busy = start($pool, 'spin');
var_dump($pool->trySubmit('time'));
$pool->cancel();

echo "no task at all\n";
(new Pool(3, bootstrap: $noneWorks))->close();

echo "the healthy one breaks too\n";
[$starts, $gate] = [new Channel(), new Channel()];
$starts->send(true);
$pool = new Pool(2, bootstrap: fn () => worker_id() === 0 && count($starts) ? $starts->recv() : $noneWorks());
show_thrown(fn () => $pool->broadcast('time'));
$futures = [$pool->submit(fn () => $gate->recv() && exit(1)), $pool->submit('time'), $pool->submit('time')];
$gate->send(true);
foreach ($futures as $future) {
    show_thrown(fn () => $future->await(30));
}

echo "after a reload, the worker that is last to start is the healthy one\n";
$pool->close();
set_error_handler(fn () => true);
$pool = new Pool(2, bootstrap: fn () => worker_id() === 0 && count($gate) ? usleep(100_000) : $noneWorks());
show_thrown(fn () => $pool->submit('time')->await(30));
$gate->send(true);
$pool->reload();
echo array_sum(await_all(array_map(fn ($n) => $pool->submit('abs', $n), range(1, 10)), 30)), "\n";
?>
--EXPECTF--
one of three is healthy
  warning: The worker's bootstrap failed: DomainException: no connection in %s
[100] 500500
a broadcast reports it
TaskPool\WorkerError: The worker's bootstrap failed: DomainException: no connection in %s
1275
a broken worker is not a free one
TaskPool\WorkerError: The worker's bootstrap failed: DomainException: no connection in %s
NULL
no task at all
  warning: The worker's bootstrap failed: DomainException: no connection in %s
the healthy one breaks too
TaskPool\WorkerError: The worker's bootstrap failed: DomainException: no connection in %s
TaskPool\WorkerError: exit(1) was called%s
TaskPool\WorkerError: The worker's bootstrap failed: DomainException: no connection in %s
TaskPool\WorkerError: The worker's bootstrap failed: DomainException: no connection in %s
after a reload, the worker that is last to start is the healthy one
TaskPool\WorkerError: The worker's bootstrap failed: DomainException: no connection in %s
55
