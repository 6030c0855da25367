--TEST--
Shared and Local do not leak
--FILE--
<?php

use TaskPool\Local;
use TaskPool\Pool;
use TaskPool\Shared;

require __DIR__ . '/harness.inc';

check_task('one Shared', fn (Shared $table) => $table->get()[5], new Shared(range(1, 1000)));
check_shape('unread Shared', fn (Pool $pool) => $pool->submit(fn ($table) => 1, new Shared(range(1, 50)))->await());
check_task('one Local', fn (Local $local) => count($local->get()), new Local(fn () => new ArrayObject([1])));
check_shape('a Local a task', function (Pool $pool) {
    $pool->submit(fn (Local $local) => count($local->get()), new Local(fn () => range(1, 9)))->await();
});
?>
--EXPECT--
one Shared: steady
unread Shared: steady
one Local: steady
a Local a task: steady
