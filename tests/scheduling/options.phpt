--TEST--
A bad retry option is a ValueError that names it
--FILE--
<?php

use TaskPool\{Pool, Task};

require __DIR__ . '/../support/helpers.inc';

$bad = [
    ['retries' => -1], ['backoff' => -0.1], ['backoff' => NAN], ['backoff' => INF],
    ['retryOn' => [1]], ['retryOn' => ['Missing']], ['retryOn' => [Error::class, stdClass::class]],
];
foreach ($bad as $options) {
    show_thrown(fn () => new Task('abs', ...$options));
}

// A Task keeps its options when it crosses.
$task = new Task(fn () => throw new LogicException('again'), retries: 2, retryOn: ['\logicexception'], priority: 1);
$pool = new Pool(1);
$copy = $pool->submit(fn () => $task)->await();
show_thrown($pool->submit($copy)->await(...));
var_dump($pool->stats()->retries, $pool->submit(new Task('abs', retries: PHP_INT_MAX, backoff: 1e300), -1)->await());
?>
--EXPECT--
ValueError: TaskPool\Task::__construct(): Argument #6 ($retries) must be at least 0
ValueError: TaskPool\Task::__construct(): Argument #8 ($backoff) must be a finite number of seconds, 0 or more
ValueError: TaskPool\Task::__construct(): Argument #8 ($backoff) must be a finite number of seconds, 0 or more
ValueError: TaskPool\Task::__construct(): Argument #8 ($backoff) must be a finite number of seconds, 0 or more
ValueError: TaskPool\Task::__construct(): Argument #7 ($retryOn) must hold only class names, int given
ValueError: TaskPool\Task::__construct(): Argument #7 ($retryOn) must hold only Throwable classes, but "Missing" does not exist
ValueError: TaskPool\Task::__construct(): Argument #7 ($retryOn) must hold only Throwable classes, but "stdClass" is not one
LogicException: again
int(2)
int(1)
