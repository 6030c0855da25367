--TEST--
Actors and tasks that wait for each other in a circle get an Error
--FILE--
<?php

use TaskPool\{Actor, Pool};

require __DIR__ . '/scripts.inc';

function await_own_task(Actor $actor, int $concurrency = 1)
{
    $pool = new Pool(1, concurrency: $concurrency);
    return $pool->submit(fn () => call_in($actor, fn () => 1)->await())->await();
}

function await_own_call_as_input(Actor $actor)
{
    $pool = $GLOBALS['pool'] = new Pool(1);
    return $pool->submit('abs', call_in($actor, fn () => 1))->await();
}

function error_of(TaskPool\Future $future)
{
    try {
        $future->await();
    } catch (Error $error) {
        return $error;
    }
}

run_as_scripts([
    'an actor awaits a task that calls it' => function () {
        [$actor, $pool] = [new_actor(), new Pool(1)];
        $circle = call_in($actor, fn () => await_own_task($actor));
        $bystander = $pool->submit(fn () => call_in($actor, fn () => 'another caller is served')->await());
        show_thrown($circle->await(...));
        echo $bystander->await(), "\n";
    },
    'the same in a lane' => function () {
        $actor = new_actor();
        call_in($actor, fn () => await_own_task($actor, 2))->await();
    },
    'select' => function () {
        [$a, $b] = [new_actor(), new_actor()];
        // Either actor may get the Error first.
        call_in($a, function () use ($a, $b) {
            $calls = [call_in($b, fn () => error_of(call_in($a, fn () => 1))), call_in($b, fn () => 1)];
            throw $calls[TaskPool\select($calls)]->await();
        })->await();
    },
    'a future as an argument' => function () {
        $actor = new_actor();
        call_in($actor, fn () => await_own_call_as_input($actor))->await();
    },
    'an actor closes one that awaits it' => function () {
        [$a, $b] = [new_actor(), new_actor()];
        call_in($a, function () use ($a, $b) {
            $back = call_in($b, fn () => call_in($a, fn () => 1)->await());
            $b->close();
            $back->await();
        })->await();
    },
]);
?>
--EXPECT--
-- an actor awaits a task that calls it
Error: Deadlock: the awaited actor can never take the call, because it waits for the caller, or for something else that cannot come
another caller is served
nothing was thrown
-- the same in a lane
Error: Deadlock: the awaited actor can never take the call, because it waits for the caller, or for something else that cannot come
-- select
Error: Deadlock: the awaited actor can never take the call, because it waits for the caller, or for something else that cannot come
-- a future as an argument
Error: Deadlock: the awaited actor can never take the call, because it waits for the caller, or for something else that cannot come
-- an actor closes one that awaits it
Error: Deadlock: the awaited actor can never take the call, because it waits for the caller, or for something else that cannot come
