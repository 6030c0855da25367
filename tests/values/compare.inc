<?php

require __DIR__ . '/../support/helpers.inc';

function the_pool()
{
    static $pool;
    return $pool ??= new TaskPool\Pool(1);
}

function in_worker(callable $task, mixed ...$arguments)
{
    return the_pool()->submit($task, ...$arguments)->await();
}

function there_and_back(mixed $value)
{
    return in_worker(fn ($copy) => $copy, $value);
}

/** As var_dump(), without the numbers of objects. */
function dump_of(mixed $value)
{
    ob_start();
    var_dump($value);
    return preg_replace('/#\d+ /', ' ', ob_get_clean());
}

function report(string $name, string $expected, string $actual)
{
    if ($expected !== $actual) {
        echo "$name differs. At home:\n{$expected}Through the pool:\n$actual";
    }
    return $expected === $actual;
}

/** Each task must give in a worker, twice running, what it gives here. */
function compare_calls(array $tasks)
{
    $same = 0;
    foreach ($tasks as $name => $task) {
        $results = [in_worker($task), in_worker($task)];
        $expected = $task();
        $same += report($name, dump_of([$expected, $expected]), dump_of($results));
    }
    echo "$same of ", count($tasks), " agree\n";
}

/** Each value must look the same in the worker, and back here. */
function compare_copies(array $values)
{
    $same = 0;
    foreach ($values as $name => $value) {
        [$seen, $copy] = in_worker(fn ($copy) => [dump_of($copy), $copy], $value);
        $same += report($name, dump_of($value), $seen) && report($name, dump_of($value), dump_of($copy));
    }
    echo "$same of ", count($values), " agree\n";
}
