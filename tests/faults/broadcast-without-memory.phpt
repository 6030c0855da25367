--TEST--
A broadcast that runs out of memory halfway leaves none of its parts queued
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_test_build()) {
    exit('skip needs a test build');
}
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

$pool = new Pool(4);
$gate = new Channel();
for ($i = 0; $i < 4; $i++) {
    $pool->submit(fn () => iterator_to_array($gate));
}
wait_until(fn () => $pool->stats()->running === 4);

// With this seed the first worker's part is queued, and a later one is not.
TaskPool\Testing\chaos('867202048476,queue.grow=fail:250');
try {
    $pool->broadcast('time');
} catch (TaskPool\Failure) {
    var_dump($pool->stats()->pending, $pool->stats()->cancelled > 0);
}
TaskPool\Testing\chaos('');
$gate->close();
echo count($pool->broadcast('time')), "\n";
?>
--EXPECT--
int(0)
bool(true)
4
