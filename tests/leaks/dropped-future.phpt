--TEST--
A dropped future does not leak, whether its task returns or fails
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/harness.inc';

check_shape('dropped future', function (Pool $pool, int $number) {
    $pool->submit(fn ($text) => $text, str_repeat('x', 300));
    /* The queue keeps room for its longest backlog, so each window must have the same. */
    if ($number % 20 === 0) {
        $pool->submit('time')->await();
    }
});

$warnings = 0;
set_error_handler(function () use (&$warnings) {
    $warnings++;
}, E_USER_WARNING);
check_shape('dropped failure', function (Pool $pool) {
    $pool->submit(fn () => throw new LogicException('unseen'));
    $pool->submit('time')->await();
});
var_dump($warnings);
?>
--EXPECT--
dropped future: steady
dropped failure: steady
int(2200)
