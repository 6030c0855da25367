--TEST--
Bad arguments are refused by name, and nothing is lost
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

use function TaskPool\as_completed;
use function TaskPool\await_all;
use function TaskPool\select;

require __DIR__ . '/../support/helpers.inc';

$options = [
    ['workers' => 0], ['workers' => -1], ['workers' => PHP_INT_MAX], ['queueSize' => -1], ['memoryLimit' => -1],
    ['maxTasksPerWorker' => 0], ['maxWorkerMemory' => -1], ['bootstrap' => '/no/such/file.php'],
    ['bootstrap' => __DIR__], ['bootstrap' => ''], ['ini' => ['no.such' => '1']], ['ini' => ['precision' => []]],
];
foreach ($options as $named) {
    show_thrown(fn () => new Pool(...$named));
}
show_thrown(fn () => new Channel(-1));
show_thrown(fn () => new Task('time', memoryLimit: -1));

$pool = new Pool(1);
$channel = new Channel();
$channel->send('kept');
$future = $pool->submit(fn () => 'kept');
$timed = [
    $future->await(...),
    $pool->close(...),
    $channel->recv(...),
    fn ($timeout) => $channel->send('lost', $timeout),
    fn ($timeout) => select([$channel], $timeout),
    fn ($timeout) => await_all([$future], $timeout),
    fn ($timeout) => as_completed([$future], $timeout),
    fn ($timeout) => new Task('time', $timeout),
];
foreach ($timed as $call) {
    foreach ([NAN, -1, -INF] as $timeout) {
        try {
            $call($timeout);
            echo 'accepted ';
        } catch (ValueError $error) {
            echo str_contains($error->getMessage(), '($timeout)') ? '.' : $error->getMessage();
        }
    }
}
echo "\n";

show_thrown(fn () => $pool->submit('no_such_function'));
show_thrown(fn () => $pool->map('abs', [1], 0));
show_thrown(fn () => $pool->stream('abs', [1], batchSize: -1));
show_thrown(fn () => select([]));
show_thrown(fn () => select([$future, 1]));
show_thrown(fn () => await_all([$future, $channel]));
show_thrown(fn () => iterator_to_array(as_completed([null])));
echo json_encode([$pool->isClosed(), $future->await(PHP_FLOAT_MAX), $channel->recv(INF), count($channel)]), "\n";
?>
--EXPECTF--
ValueError: TaskPool\Pool::__construct(): Argument #1 ($workers) must be between 1 and 1024
ValueError: TaskPool\Pool::__construct(): Argument #1 ($workers) must be between 1 and 1024
ValueError: TaskPool\Pool::__construct(): Argument #1 ($workers) must be between 1 and 1024
ValueError: TaskPool\Pool::__construct(): Argument #2 ($queueSize) must be at least 0
ValueError: TaskPool\Pool::__construct(): Argument #4 ($memoryLimit) must be at least 2097152
ValueError: TaskPool\Pool::__construct(): Argument #5 ($maxTasksPerWorker) must be at least 1
ValueError: TaskPool\Pool::__construct(): Argument #6 ($maxWorkerMemory) must be at least 1
ValueError: TaskPool\Pool::__construct(): Argument #3 ($bootstrap) %s "/no/such/file.php" does not exist
ValueError: TaskPool\Pool::__construct(): Argument #3 ($bootstrap) %s does not exist
ValueError: TaskPool\Pool::__construct(): Argument #3 ($bootstrap) %s "" does not exist
ValueError: TaskPool\Pool::__construct(): Argument #8 ($ini) must have ini settings as its keys, and "no.such" is none
ValueError: TaskPool\Pool::__construct(): Argument #8 ($ini) must give "precision" a scalar value
ValueError: TaskPool\Channel::__construct(): Argument #1 ($capacity) must be at least 0
ValueError: TaskPool\Task::__construct(): Argument #4 ($memoryLimit) must be at least 1
........................
TypeError: TaskPool\Pool::submit(): Argument #1 ($task) %sno_such_function%s
ValueError: TaskPool\Pool::map(): Argument #3 ($batchSize) must be at least 1
ValueError: TaskPool\Pool::stream(): Argument #4 ($batchSize) must be at least 1
ValueError: TaskPool\select(): Argument #1 ($waitables) must not be empty
TypeError: TaskPool\select(): Argument #1 ($waitables) must hold only futures and channels, but holds int
TypeError: Expected a TaskPool\Future, found TaskPool\Channel
TypeError: Expected a TaskPool\Future, found null
[false,"kept","kept",0]
