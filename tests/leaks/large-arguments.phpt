--TEST--
Large arguments and results do not leak
--FILE--
<?php

require __DIR__ . '/harness.inc';

check_task('large arguments', fn (...$all) => $all, str_repeat('x', 100_000), range(1, 500));
?>
--EXPECT--
large arguments: steady
