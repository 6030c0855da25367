--TEST--
With the memo slots left in, a nested closure leaks; without them nothing grows
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';
PHP_VERSION_ID >= 80600 && is_test_build() || exit('skip needs a test build on PHP 8.6');
?>
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/harness.inc';

$shape = fn (Pool $pool) => $pool->submit(fn () => (static fn () => 1)())->await();
foreach (['TASKPOOL_KEEP_MEMO_SLOTS=1' => 'left in', 'TASKPOOL_KEEP_MEMO_SLOTS' => 'removed'] as $setting => $name) {
    putenv($setting);
    check_shape($name, $shape);
}
echo measure_growth($shape, new Pool(1), 200, [1000, 1000])[1]['worker heap'], " bytes\n";
?>
--EXPECTF--
left in: LEAKS
  worker heap: %d bytes in the first window, %d in the second
%Aremoved: steady
0 bytes
