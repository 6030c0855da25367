--TEST--
An inline task that finds its own pool or actor in a global never waits for its own end
--FILE--
<?php

use TaskPool\{Actor, Backend, Pool};

require __DIR__ . '/../support/helpers.inc';

$pool = new Pool(1, backend: Backend::Inline);
foreach (['close', 'cancel', 'reload'] as $method) {
    show_thrown($pool->submit(fn () => $GLOBALS['pool']->$method())->await(...));
}
echo $pool->submit(fn () => $GLOBALS['pool']->submit(fn () => 'a subtask')->await())->await(), "\n";
echo $pool->submit(fn () => implode($GLOBALS['pool']->map(fn (int $n) => $n * 2, [1, 2])))->await(), "\n";
$pass_on = fn () => $GLOBALS['pool']->submit(fn (Pool $own) => 'passed on', $GLOBALS['pool'])->await();
echo $pool->submit($pass_on)->await(), "\n";

echo "-- a task of a nested pool closes it\n";
echo $pool->submit(function () {
    return (new Pool(1, backend: Backend::Inline))->submit(fn () => $GLOBALS['pool']->close() ?? 'closed')->await();
})->await(), "\n";
var_dump($pool->isClosed());

echo "-- a task drops the last reference\n";
$pool = new Pool(1, backend: Backend::Inline);
$futures = [$pool->submit(fn () => $GLOBALS['pool'] = null), $pool->submit(fn () => 'the next task runs')];
echo implode(TaskPool\await_all($futures)), "\n";

echo "-- an actor closes and drops itself\n";
foreach ([fn () => $GLOBALS['actor']->close(), fn () => $GLOBALS['actor'] = null] as $end) {
    $actor = new Actor(fn () => fn (Closure $code) => $code() ?? 'returned', Backend::Inline);
    $future = $actor->call('__invoke', $end);
    echo $future->await(), "\n";
}
?>
--EXPECTF--
Error: %Sclose()%s
Error: %Scancel()%s
Error: %Sreload()%s
a subtask
24
passed on
-- a task of a nested pool closes it
closed
bool(true)
-- a task drops the last reference
the next task runs
-- an actor closes and drops itself
returned
returned
