--TEST--
Each time in Metrics moves with its own cause, and with no other
--FILE--
<?php
use TaskPool\{Channel, Pool, Task, TimeoutException};

require __DIR__ . '/observe.inc';

function measure(callable|Task $task)
{
    $future = $GLOBALS['pool']->submit($task);
    TaskPool\select([$future]);
    try {
        $future->await();
    } catch (LogicException) {
    }
    return $future->metrics();
}

/** By the process's clock, which also counts its nearly idle other threads. */
function burn(float $seconds)
{
    $used = fn () => ($usage = getrusage())['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']
        + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e6;
    for ($end = $used() + $seconds; $used() < $end;) {
    }
}

$pool = new Pool(1);
$busy = measure(new Task(fn () => burn(0.04), label: 'busy'));
check('work is wall and CPU time', $busy->cpuTime > 0.02 && $busy->wallTime >= $busy->cpuTime, $busy);
check('work is no wait', $busy->waitTime === 0.0, $busy);

$waiting = measure(function () {
    try {
        (new Channel())->recv(0.04);
    } catch (TimeoutException) {
    }
});
check('a channel is wait time', $waiting->waitTime > 0.02 && $waiting->wallTime >= $waiting->waitTime, $waiting);
check('a wait is no CPU time', $waiting->cpuTime < $waiting->wallTime - 0.02, $waiting);

$failed = measure(fn () => usleep(20000) ?? throw new LogicException());
check('a failed task is measured afresh', $failed->wallTime >= 0.019 && $failed->waitTime === 0.0, $failed);

$gate = new Channel(0);
$start = hrtime(true);
$first = $pool->submit(fn () => [$gate->send(1), $gate->recv()]);
$gate->recv();
$untilStarted = (hrtime(true) - $start) / 1e9;
[$queued, $cancelled] = [$pool->submit('time'), $pool->submit('time')];
$cancelled->cancel();
check('none before the end, or without a run', $first->metrics() === null && $cancelled->metrics() === null);
usleep(30000);
$start = hrtime(true);
$gate->send(1);
$queued->await();
$sinceOpened = (hrtime(true) - $start) / 1e9;
check('a busy worker is queue time', $queued->metrics()->queueTime >= 0.029, $queued->metrics());
check('queueing is no wall time', $queued->metrics()->wallTime <= $sinceOpened, $queued->metrics());
check('running is no queue time', $first->metrics()->queueTime <= $untilStarted, $first->metrics());

echo $busy->label, ' ', $queued->metrics()->label, ' ', basename($waiting->label), "\n";
$pool = new Pool(2);
$futures = array_map(fn () => $pool->submit(fn () => $gate->recv() ?? TaskPool\worker_id()), [1, 2]);
wait_until(fn () => $pool->stats()->running === 2);
array_map($gate->send(...), [null, null]);
$ids = TaskPool\await_all($futures);
check('worker', array_sum($ids) === 1 && $ids === array_map(fn ($future) => $future->metrics()->worker, $futures));
?>
--EXPECTF--
work is wall and CPU time
work is no wait
a channel is wait time
a wait is no CPU time
a failed task is measured afresh
none before the end, or without a run
a busy worker is queue time
queueing is no wall time
running is no queue time
busy time metrics_time.php:%d
worker
