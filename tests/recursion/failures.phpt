--TEST--
Failures, timeouts and cancellations between a task and those that it submits
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/../support/helpers.inc';

function counts(Pool $pool)
{
    wait_until(fn () => $pool->stats()->pending + $pool->stats()->running === 0);
    $stats = $pool->stats();
    echo "  completed $stats->completed, failed $stats->failed, cancelled $stats->cancelled\n";
}

function run(string $title, Closure $task, ?float $timeout = null)
{
    $pool = new Pool(1);
    echo $title, ': ';
    try {
        echo json_encode($pool->submit(new Task($task, $timeout), $pool)->await()), "\n";
    } catch (Throwable $error) {
        echo $error::class, ': ', $error->getMessage(), "\n";
    }
    counts($pool);
    echo '  then ', $pool->submit(fn () => $pool->submit('strrev', 'ko')->await())->await(), "\n";
}

function class_thrown_by(Closure $action)
{
    try {
        return $action();
    } catch (Throwable $error) {
        return $error::class;
    }
}

function spin()
{
    while (true) {
    }
}

run('child throws', fn ($pool) => class_thrown_by($pool->submit(fn () => throw new DomainException())->await(...)));
run('child times out', function ($pool) {
    $spinning = $pool->submit(new Task(fn () => $pool->submit('spin')->await(), timeout: 0.05));
    $sleeping = $pool->submit(new Task('sleep', timeout: 0.05), 100);
    return [class_thrown_by($spinning->await(...)), class_thrown_by($sleeping->await(...)), usleep(20_000)];
});
run('parent times out', fn ($pool) => $pool->submit(new Task('spin', timeout: 100))->await(), 0.2);
run('child is cancelled', function ($pool) {
    $child = $pool->submit('spin');
    return [$child->cancel(), class_thrown_by($child->await(...))];
});
run('parent throws', function ($pool) {
    $pool->submit('spin');
    $GLOBALS['kept'] = $pool->submit('spin');
    throw new DomainException('no');
});
run('parent exits', fn ($pool) => [$pool->submit('spin'), exit(3)]);
run('child exits', fn ($pool) => class_thrown_by($pool->submit(fn () => exit(4))->await(...)));
run('child dies', function ($pool) {
    $pool->submit('spin');
    return class_thrown_by($pool->submit(fn () => eval('class A {} class A {}'))->await(...));
});

$pool = new Pool(2);
$started = new Channel();
$parent = $pool->submit(function () use ($pool, $started) {
    $child = fn () => [$started->send(1), spin()];
    TaskPool\await_all([$pool->submit($child), $pool->submit($child), $pool->submit($child)]);
});
$started->recv();
$started->recv();
$parent->cancel();
echo "parent is cancelled\n";
counts($pool);

$pool = new Pool(1);
$pool->submit(function () use ($pool) {
    $pool->submit(new Task(fn () => throw new DomainException('unseen'), label: 'orphan'));
});
set_error_handler(fn ($level, $message) => print("$message\n"));
$pool->close();
?>
--EXPECTF--
child throws: "DomainException"
  completed 1, failed 1, cancelled 0
  then ok
child times out: ["TaskPool\\TaskTimeoutException","TaskPool\\TaskTimeoutException",null]
  completed 1, failed 2, cancelled 1
  then ok
parent times out: TaskPool\TaskTimeoutException: %s
  completed 0, failed 1, cancelled 1
  then ok
child is cancelled: [true,"TaskPool\\CancelledException"]
  completed 1, failed 0, cancelled 1
  then ok
parent throws: DomainException: no
  completed 0, failed 1, cancelled 2
  then ok
parent exits: TaskPool\WorkerError: exit(3) was called %s
  completed 0, failed 1, cancelled 1
  then ok
child exits: TaskPool\WorkerError: exit(4) was called %s
  completed 0, failed 2, cancelled 0
  then ok
child dies: TaskPool\WorkerError: Fatal error: Cannot %s
  completed 0, failed 2, cancelled 1
  then ok
parent is cancelled
  completed 0, failed 0, cancelled 4
A task that nobody awaited (orphan) failed: DomainException: unseen in %s
