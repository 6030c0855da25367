--TEST--
A static variable with a run-time initializer is set once a task, unless it was set before submit()
--SKIPIF--
<?php

PHP_VERSION_ID >= 80300 || exit('skip needs PHP 8.3');
?>
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

class Limits
{
    public const int MOST = 3;
}

$task = function ($start) {
    static $count = $start * Limits::{'MOST'};
    static $printed = print('initialized ');
    return ++$count;
};
echo in_worker($task, 1), "\n", in_worker($task, 2), "\n";
echo $task(10), "\n", in_worker($task, 1), "\n";

$null = function () {
    static $value = var_dump('once');
};
$null();
in_worker($null);
?>
--EXPECT--
initialized 4
initialized 7
initialized 31
32
string(4) "once"
