--TEST--
Priorities, retries and futures as arguments leak nothing
--FILE--
<?php

use TaskPool\{CancelledException, Channel, Pool, Task, TaskTimeoutException, WorkerError};

require __DIR__ . '/harness.inc';

class Lease
{
    public function __destruct()
    {
    }
}

function failing(float $backoff): Task
{
    $fail = fn () => throw new DomainException(str_repeat('x', 300));
    return new Task($fail, retries: 2, retryOn: [LogicException::class], backoff: $backoff);
}

function check_failure(string $name, string $class, Closure $submit, int $window = 500)
{
    check_shape($name, fn ($pool) => expect_thrown($class, $submit($pool)->await(...)), window: $window);
}

check_shape('priority', fn ($pool, $n) => $pool->submit(new Task('abs', priority: $n % 3 - 1), 1)->await());
check_shape('map', fn ($pool) => $pool->map(new Task('abs', retries: 1, priority: 1), [1, 2, 3]), window: 200);
check_failure('retries', DomainException::class, fn ($pool) => $pool->submit(failing(1e-6), new Channel()), 200);
$dying = new Task(fn () => exit(1), retries: 1);
check_failure('retried death', WorkerError::class, fn ($pool) => $pool->submit($dying), SHORT_WINDOW / 2);
$slow = new Task(fn () => sleep(100), timeout: 0.0005, retries: 1, retryOn: [TaskTimeoutException::class]);
check_failure('retried timeout', TaskTimeoutException::class, fn ($pool) => $pool->submit($slow), SHORT_WINDOW);
check_failure('cancelled backoff', CancelledException::class, function ($pool) {
    $future = $pool->submit(failing(1000));
    $dependent = $pool->submit('abs', $future);
    $pool->broadcast('time');
    $future->cancel();
    return $dependent;
}, 200);
check_shape('inputs', function ($pool) {
    $input = $pool->submit(fn () => [new Channel(), new Lease(), str_repeat('x', 300)]);
    $pool->submit(fn ($a, $b) => $a, $pool->submit(fn ($a) => $a, $input), b: $input)->await();
    $pool->submit('count', $input)->await();
}, window: 300);
check_failure('failed input', DomainException::class, fn ($pool) => $pool->submit('abs', $pool->submit(failing(0))));
check_shape('refused argument', function ($pool) {
    $input = $pool->submit('time');
    expect_thrown(TaskPool\TransferError::class, fn () => $pool->submit('max', $input, STDIN));
    $input->await();
}, window: 300);
?>
--EXPECT--
priority: steady
map: steady
retries: steady
retried death: steady
retried timeout: steady
cancelled backoff: steady
inputs: steady
failed input: steady
refused argument: steady
