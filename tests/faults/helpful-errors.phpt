--TEST--
A rethrown trace goes on into the awaiting frames, and our own errors name the task, its limit and the item
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../support/helpers.inc';

function fail()
{
    throw new RuntimeException('outer', 0, new LogicException('inner'));
}

function show_traces(callable $action)
{
    try {
        $action();
    } catch (Throwable $error) {
        for (; $error; $error = $error->getPrevious()) {
            $trace = implode(' < ', array_column($error->getTrace(), 'function'));
            echo preg_replace('/{closure.*?}/', '{closure}', $trace), "\n";
        }
    }
}

$pool = new Pool(1);
$future = $pool->submit(fn () => fail());
show_traces(fn () => $future->await());
show_traces(fn () => $future->await());
show_traces(fn () => $pool->map('fail', [1]));
$own = (fn () => new LogicException('made by the script'))();
show_traces(fn () => $pool->submit(fn () => throw $own)->await());

$never = new Channel();
$slow = new Task(fn () => $never->recv(), timeout: 0.05, label: 'slow');
show_thrown(fn () => $pool->submit($slow)->await());
show_thrown(fn () => $pool->map($slow, ['first' => 1]));
show_thrown(fn () => $pool->settle($slow, [7 => 1])->current()->await());
$future = $pool->submit(new Task(fn () => $never->recv(), label: 'waiting'));
show_thrown(fn () => $future->await(0.01));
$future->cancel();
show_thrown($future->await(...));
show_thrown(fn () => $pool->map(fn (int $n) => $n < 2 || exit(3), ['a' => 1, 'b' => 2, 'c' => 3], batchSize: 3));
$open = new Task(fn (bool $opens) => $opens ? STDIN : null, label: 'open');
show_thrown(fn () => iterator_to_array($pool->stream($open, new ArrayIterator(['x' => false, 'y' => true]))));
?>
--EXPECTF--
fail < {closure} < await < {closure} < show_traces
fail < {closure} < await < {closure} < show_traces
fail < {closure} < await < {closure} < show_traces
fail < {closure} < await < {closure} < show_traces
fail < map < {closure} < show_traces
fail < map < {closure} < show_traces
{closure}
TaskPool\TaskTimeoutException: The task ran past its timeout and was stopped [task: slow, timeout: 0.05 s]
TaskPool\TaskTimeoutException: The task ran past its timeout and was stopped [task: slow, timeout: 0.05 s, item: 'first']
TaskPool\TaskTimeoutException: The task ran past its timeout and was stopped [task: slow, timeout: 0.05 s, item: 7]
TaskPool\TimeoutException: The wait timed out; the task goes on [task: waiting, timeout: 0.01 s]
TaskPool\CancelledException: The task was cancelled [task: waiting]
TaskPool\WorkerError: exit(3) was called [task: %shelpful-errors.php:43, item: 'b']
TaskPool\TransferError: $result cannot be transferred: it is a resource (stream). Return plain data %s [task: open, item: 'y']
