--TEST--
A task that ends its worker fails with the cause; the worker prints nothing, and queued tasks survive
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../stopping/stopping.inc';

function bottomless(int $depth)
{
    return bottomless($depth + 1) + 1;
}

$deaths = [
    'redeclaration' => fn () => eval('function strlen() {}'),
    'compile error' => fn () => eval('class Broken implements Countable {}'),
    'one allocation' => fn () => str_repeat('x', 64 << 20),
    'many allocations' => function () {
        for ($rows = []; true;) {
            $rows[] = str_repeat('x', 1000 + count($rows) % 7);
        }
    },
    'recursion' => fn () => bottomless(0),
    'exit' => function () {
        exit;
    },
    'exit(3)' => fn () => exit(3),
    'exit(0) after it' => fn () => exit(),
    'exit in a callback' => fn () => array_map(fn () => exit(4), [1]),
    'exit in a fiber' => fn () => (new Fiber(fn () => exit(5)))->start(),
    'fatal in a fiber' => fn () => (new Fiber(fn () => str_repeat('x', 64 << 20)))->start(),
    'exit in a destructor' => fn () => (bool) new OnDestruct(fn () => exit(6)),
    'exit while the result is copied' => fn () => new Exiting(),
];

final class Exiting
{
    public function __serialize()
    {
        exit(7);
    }
}

$pool = new Pool(1, memoryLimit: 8 << 20);
$futures = array_map(fn ($death) => [
    $pool->submit(fn () => $GLOBALS['mark'] = 'stale'),
    $pool->submit($death),
    $pool->submit(fn () => $GLOBALS['mark'] ?? 'fresh'),
], $deaths);
foreach ($futures as $name => [, $death, $next]) {
    echo "$name, then ", $next->await(30), ': ';
    show_thrown($death->await(...));
}
echo json_encode([$pool->stats()->failed, $pool->stats()->restarts]), "\n";

$talker = $pool->submit(new Task(fn () => exit('last words'), captureOutput: true));
echo outcome($talker), ' ', $talker->output(), "\n";
$exit_at_two = fn (int $n) => $n === 2 ? exit(1) : $n;
$settled = iterator_to_array($pool->settle($exit_at_two, [1, 2, 3], batchSize: 3));
echo implode(' ', array_map(outcome(...), $settled)), "\n";
show_thrown(fn () => $pool->map($exit_at_two, [1, 2, 3]));
?>
--EXPECTF--
redeclaration, then fresh: TaskPool\WorkerError: Fatal error: Cannot redeclare %Sstrlen() in %s
compile error, then fresh: TaskPool\WorkerError: Fatal error: Class Broken contains 1 abstract method %s
one allocation, then fresh: TaskPool\WorkerError: Fatal error: Allowed memory size of 8388608 bytes exhausted%s
many allocations, then fresh: TaskPool\WorkerError: Fatal error: Allowed memory size of 8388608 bytes exhausted%s
recursion, then fresh: TaskPool\WorkerError: Fatal error: Allowed memory size of 8388608 bytes exhausted%s
exit, then fresh: TaskPool\WorkerError: exit(0) was called [task: %s]
exit(3), then fresh: TaskPool\WorkerError: exit(3) was called [task: %s]
exit(0) after it, then fresh: TaskPool\WorkerError: exit(0) was called [task: %s]
exit in a callback, then fresh: TaskPool\WorkerError: exit(4) was called [task: %s]
exit in a fiber, then fresh: TaskPool\WorkerError: exit(5) was called [task: %s]
fatal in a fiber, then fresh: TaskPool\WorkerError: Fatal error: Allowed memory size of 8388608 bytes exhausted%s
exit in a destructor, then fresh: TaskPool\WorkerError: exit(6) was called [task: %s]
exit while the result is copied, then fresh: TaskPool\WorkerError: exit(7) was called [task: %s]
[13,13]
WorkerError last words
1 WorkerError 3
TaskPool\WorkerError: exit(1) was called [task: %s]
