--TEST--
A memory limit below the heap's chunk size is enforced from the task's peak
--SKIPIF--
<?php

if (getenv('USE_ZEND_ALLOC') === '0') {
    exit('skip PHP records no peak without its own allocator');
}
?>
--FILE--
<?php

require __DIR__ . '/stopping.inc';

$pool = new TaskPool\Pool(1);
$small = new TaskPool\Task(fn (int $size) => strlen(str_pad('', $size)), memoryLimit: 100_000);
echo outcome($pool->submit($small, 30_000)), "\n";
echo outcome($pool->submit($small, 300_000)), "\n";
echo $pool->stats()->restarts, "\n";
?>
--EXPECT--
30000
WorkerError
1
