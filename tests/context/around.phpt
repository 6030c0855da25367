--TEST--
The finally block of $around runs when the task returns, throws, is cancelled or times out
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/../pool/gate.inc';

$log = new Channel();
$pool = new Pool(1, around: function (Closure $task) use ($log) {
    try {
        return $task();
    } catch (DomainException $error) {
        return 'caught ' . $error->getMessage();
    } finally {
        $log->send('finally');
    }
});
$spin = function (Channel $log) {
    $log->send('spinning');
    while (true) {
    }
};

show([$pool->submit(fn () => 1)->await(), $log->recv()]);
show([$pool->submit(fn () => throw new DomainException('it'))->await(), $log->recv()]);
show_thrown($pool->submit(fn () => throw new LogicException('passes through'))->await(...));
show($log->recv());

$future = $pool->submit($spin, $log);
show([$log->recv(), $future->cancel(), $log->recv()]);

$future = $pool->submit(fn () => $log->send('sleeping') . sleep(100));
show([$log->recv(), $future->cancel(), $log->recv()]);

show_thrown($pool->submit(new Task($spin, timeout: 0.3, label: 'spin'), $log)->await(...));
show([$log->recv(), $log->recv()]);

show_thrown(fn () => $pool->map(fn ($n) => intdiv(1, $n), [1, 1, 0], batchSize: 3));
show([$log->recv(), $log->recv(), $log->recv()]);

echo "-- a new worker has it too\n";
show_thrown($pool->submit(new Task(fn () => exit(3), label: 'exit'))->await(...));
show([$pool->submit(fn () => 2)->await(), $log->recv(), count($log), $pool->stats()->restarts]);
?>
--EXPECT--
[1,"finally"]
["caught it","finally"]
LogicException: passes through
"finally"
["spinning",true,"finally"]
["sleeping",true,"finally"]
TaskPool\TaskTimeoutException: The task ran past its timeout and was stopped [task: spin, timeout: 0.3 s]
["spinning","finally"]
DivisionByZeroError: Division by zero
["finally","finally","finally"]
-- a new worker has it too
TaskPool\WorkerError: exit(3) was called [task: exit]
[2,"finally",0,1]
