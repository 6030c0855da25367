--TEST--
An iterator's items keep their places when a later batch ends before an earlier one has started
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_test_build()) {
    exit('skip needs a test build');
}
?>
--ENV--
TASKPOOL_CHAOS=1,seat.start=delay:500,seat.start=delay:500,seat.start=delay:500,pool.submitted=delay:500
--FILE--
<?php

function items(): Generator
{
    for ($item = 0; $item < 6; $item++) {
        yield "k$item" => $item;
    }
}

$pool = new TaskPool\Pool(2);
$expected = iterator_to_array(items());
$wrong = 0;
for ($round = 0; $round < 500; $round++) {
    $wrong += $pool->map(fn ($item) => $item, items()) !== $expected;
}
var_dump($wrong);
?>
--EXPECT--
int(0)
