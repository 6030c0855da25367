--TEST--
A task with a nested closure does not leak
--FILE--
<?php

require __DIR__ . '/harness.inc';

check_task('nested closure', function () {
    $outer = static fn () => static fn () => 1;
    return $outer()();
});
?>
--EXPECT--
nested closure: steady
