--TEST--
A task is retried on the failures that it names, and counted once
--FILE--
<?php

use TaskPool\{Channel, Failure, Pool, Task, TaskTimeoutException};

require __DIR__ . '/../support/helpers.inc';

function attempt(Channel $attempts): int
{
    $attempts->send(true);
    return count($attempts);
}

function show(string $name, Closure $body, mixed ...$options)
{
    $pool = new Pool(2);
    $attempts = new Channel(100);
    $task = new Task(fn (...$args) => $body(attempt($attempts), ...$args), ...$options, label: 'job');
    try {
        $outcome = $pool->submit($task, new ArrayObject(), str_repeat('x', 1000))->await();
    } catch (Throwable $error) {
        $outcome = $error::class . ': ' . $error->getMessage();
    }
    $pool->close();
    $stats = $pool->stats();
    echo "$name: $outcome; ", count($attempts), " attempts, $stats->retries retries, ",
        "$stats->completed/$stats->failed/$stats->cancelled/$stats->pending\n";
}

$throw = fn (int $n) => throw new OutOfRangeException("attempt $n");
show('death', fn (int $n) => $n < 3 ? exit(1) : 'done', retries: 5);
show('deaths', fn (int $n) => exit($n), retries: 2);
show('not named', $throw, retries: 2);
show('parent', $throw, retries: 2, retryOn: [TypeError::class, LogicException::class], backoff: 0.001);
show('interface', $throw, retries: 1, retryOn: [Throwable::class]);
show('nothing named', fn () => exit(1), retries: 1, retryOn: []);
show('other failure', fn (int $n) => $n < 2 ? exit(1) : $throw($n), retries: 5);
show('fresh copy', function (int $n, ArrayObject $list, string $text) {
    $list[] = $n;
    return $n < 3 ? exit(1) : count($list) . ' ' . strlen($text);
}, retries: 2);
show('timeouts', fn () => sleep(100), timeout: 0.2, retries: 1, retryOn: [TaskTimeoutException::class]);
show('timeout', fn (int $n) => $n < 2 ? sleep(100) : 'done', timeout: 0.3, retries: 1, retryOn: [Failure::class]);
show('timeout not named', fn () => sleep(100), timeout: 0.2, retries: 1);
echo implode("\n", preg_grep('/^taskpool_task_retries/', explode("\n", TaskPool\prometheus()))), "\n";
?>
--EXPECT--
death: done; 3 attempts, 2 retries, 1/0/0/0
deaths: TaskPool\WorkerError: exit(3) was called [task: job]; 3 attempts, 2 retries, 0/1/0/0
not named: OutOfRangeException: attempt 1; 1 attempts, 0 retries, 0/1/0/0
parent: OutOfRangeException: attempt 3; 3 attempts, 2 retries, 0/1/0/0
interface: OutOfRangeException: attempt 2; 2 attempts, 1 retries, 0/1/0/0
nothing named: TaskPool\WorkerError: exit(1) was called [task: job]; 1 attempts, 0 retries, 0/1/0/0
other failure: OutOfRangeException: attempt 2; 2 attempts, 1 retries, 0/1/0/0
fresh copy: 1 1000; 3 attempts, 2 retries, 1/0/0/0
timeouts: TaskPool\TaskTimeoutException: The task ran past its timeout and was stopped [task: job, timeout: 0.2 s]; 2 attempts, 1 retries, 0/1/0/0
timeout: done; 2 attempts, 1 retries, 1/0/0/0
timeout not named: TaskPool\TaskTimeoutException: The task ran past its timeout and was stopped [task: job, timeout: 0.2 s]; 1 attempts, 0 retries, 0/1/0/0
taskpool_task_retries_total 12
