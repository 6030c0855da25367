--TEST--
A different closure for each task does not leak
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/harness.inc';

$source = implode(',', array_map(fn ($number) => "fn () => (fn () => $number)()", range(10_000, 12_199)));
$closures = eval("return [$source];");
check_shape('different closures', fn (Pool $pool, int $number) => $pool->submit($closures[$number])->await());
?>
--EXPECT--
different closures: steady
