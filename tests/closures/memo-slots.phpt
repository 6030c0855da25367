--TEST--
Memo slots are cleared at every depth of a task's copy, and left in the original
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';
is_test_build() || exit('skip needs a test build');
?>
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

$closure = eval('return static fn () => [static fn () => static fn () => static fn () => 1, static fn () => 2];');
echo TaskPool\Testing\plant_memo_slots($closure), " planted\n";
echo in_worker(fn () => TaskPool\Testing\count_memo_slots($closure)), " in the worker\n";
echo TaskPool\Testing\count_memo_slots($closure), " at home\n";
echo in_worker(fn () => $closure()[0]()()() + $closure()[1]()), "\n";
?>
--EXPECT--
4 planted
0 in the worker
4 at home
3
