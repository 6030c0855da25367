--TEST--
reload(wait: true) leaks nothing, whether the bootstrap succeeds or fails
--FILE--
<?php

use TaskPool\{Channel, Pool, WorkerError};

require __DIR__ . '/harness.inc';

$pool = new Pool(1, around: fn ($task) => $task());
check_shape('good', fn ($pool) => $pool->submit('time')->await() . $pool->reload(wait: true), $pool, SHORT_WINDOW);

$faults = new Channel();
$pool = new Pool(1, bootstrap: fn () => count($faults) && throw new DomainException());
$pool->reload(wait: true);
check_shape('bad', function (Pool $pool) use ($faults) {
    $faults->send(true);
    expect_thrown(WorkerError::class, fn () => $pool->reload(wait: true));
    $faults->recv();
    $pool->reload(wait: true);
}, $pool, SHORT_WINDOW);
?>
--EXPECT--
good: steady
bad: steady
