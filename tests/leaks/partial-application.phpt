--TEST--
Partial applications and callables do not leak, even if each task has new code
--SKIPIF--
<?php

PHP_VERSION_ID >= 80600 || exit('skip needs PHP 8.6');
?>
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/harness.inc';

function compile_many(string $source)
{
    return eval('return [' . implode(',', array_fill(0, 2200, $source)) . '];');
}

$sources = [
    'function' => 'fn () => str_repeat(?, 2)("a") . strrev(...)("ab")',
    'closure' => 'fn () => (fn ($a, $b) => $a + $b)(?, 2)(1)',
    'default value' => 'fn ($f = str_repeat(?, 2), $g = strrev(...)) => $g($f("a"))',
];
foreach ($sources as $name => $source) {
    $tasks = compile_many($source);
    check_task($name, $tasks[0]);
    check_shape("$name, new code", fn (Pool $pool, int $number) => $pool->submit($tasks[$number])->await());
}

$apply = eval('return fn ($add) => $add(?, 2)(1);');
$called = compile_many('fn ($a, $b) => $a + $b');
check_shape('new called code', fn (Pool $pool, int $number) => $pool->submit($apply, $called[$number])->await());
?>
--EXPECT--
function: steady
function, new code: steady
closure: steady
closure, new code: steady
default value: steady
default value, new code: steady
new called code: steady
