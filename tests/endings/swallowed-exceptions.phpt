--TEST--
An exception that only seemed to go uncaught costs no task, in a script or in a task
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/child.inc';

function fail_with_a_pool()
{
    $pool = new Pool(1);
    $pool->submit('usleep', 20_000);
    $pool->submit(fn () => print("queued task ran\n"));
    throw new LogicException('oops');
}

$swallowers = [
    'yield from' => function () {
        $inner = fn () => [yield, fail_with_a_pool()];
        iterator_to_array((function () use ($inner) {
            try {
                yield from $inner();
            } catch (LogicException) {
            }
        })());
    },
    // Silenced, since PHP 8.6 deprecates a return in finally.
    'return in finally' => @eval('return function () { try { fail_with_a_pool(); } finally { return; } };'),
    'replaced in finally' => function () {
        try {
            try {
                fail_with_a_pool();
            } finally {
                throw new RuntimeException();
            }
        } catch (RuntimeException) {
        }
    },
    'native code' => function () {
        $tree = new class ([[1]]) extends RecursiveArrayIterator {
            public function getChildren(): ?RecursiveArrayIterator
            {
                fail_with_a_pool();
            }
        };
        iterator_count(new RecursiveIteratorIterator($tree, 0, RecursiveIteratorIterator::CATCH_GET_CHILD));
    },
];
$scripts = [];
foreach ($swallowers as $name => $swallow) {
    $scripts[$name] = fn () => [set_exception_handler('var_dump'), $swallow()];
    $scripts["$name, in a task"] = fn () => (new Pool(1))->submit($swallow)->await();
}
run_each($scripts);
?>
--EXPECT--
yield from: queued task ran | status 0
yield from, in a task: queued task ran | status 0
return in finally: queued task ran | status 0
return in finally, in a task: queued task ran | status 0
replaced in finally: queued task ran | status 0
replaced in finally, in a task: queued task ran | status 0
native code: queued task ran | status 0
native code, in a task: queued task ran | status 0
