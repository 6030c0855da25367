--TEST--
A task may declare functions and classes, which stay in its worker
--FILE--
<?php

require __DIR__ . '/files.inc';

$task = function () {
    if (!function_exists('declared_there')) {
        function declared_there()
        {
            return fn () => 'function';
        }

        class DeclaredThere extends ArrayObject
        {
            public const KIND = 'class';
        }
    }
    return declared_there()() . ' ' . DeclaredThere::KIND;
};
echo in_worker($task), "\n";
array_map(fn ($number) => in_worker(eval("return fn () => $number;")), range(1, 100));
echo in_worker(fn () => declared_there()()), "\n";
var_dump(function_exists('declared_there'), class_exists('DeclaredThere'));
echo $task(), "\n", in_worker($task), "\n";
?>
--EXPECT--
function class
function
bool(false)
bool(false)
function class
function class
