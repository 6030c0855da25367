--TEST--
A nested closure that calls functions does not leak its run-time cache
--FILE--
<?php

require __DIR__ . '/harness.inc';

function twice($number)
{
    return 2 * $number;
}

check_task('nested calls', fn () => array_map(fn ($word) => twice(strlen(ucfirst($word))), ['a', 'bc']));
?>
--EXPECT--
nested calls: steady
