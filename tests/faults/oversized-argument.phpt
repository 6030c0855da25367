--TEST--
An argument that does not fit under the worker's memory limit fails its task, and says so
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

$pool = new TaskPool\Pool(1, memoryLimit: 8 << 20);
foreach ([9, 32] as $megabytes) {
    show_thrown(fn () => $pool->submit('strlen', str_repeat('x', $megabytes << 20))->await());
}
echo $pool->submit('strlen', 'next')->await(), "\n";
?>
--EXPECTF--
TaskPool\WorkerError: Fatal error: Allowed memory size of 8388608 bytes exhausted%s
TaskPool\WorkerError: Fatal error: Allowed memory size of 8388608 bytes exhausted%s
4
