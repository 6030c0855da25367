--TEST--
exit() called as a function ends only the worker
--SKIPIF--
<?php

PHP_VERSION_ID >= 80400 || exit('skip needs PHP 8.4');
?>
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

show_thrown(fn () => in_worker('exit', 3));
show_thrown(fn () => in_worker(exit(...), status: 4));
show_thrown(fn () => in_worker(fn () => array_map('die', [5])));
show_thrown(fn () => in_worker(fn () => exit([])));
echo in_worker('strrev', 'no'), ' after ', the_pool()->stats()->restarts, " restarts\n";
?>
--EXPECTF--
TaskPool\WorkerError: %Sexit(3)%S
TaskPool\WorkerError: %Sexit(4)%S
TaskPool\WorkerError: %Sexit(5)%S
TypeError: exit(): Argument #1 ($status) must be of type string|int, array given
on after 3 restarts
