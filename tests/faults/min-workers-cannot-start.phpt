--TEST--
A pool that has no worker and cannot start one fails its tasks, and recovers
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_test_build() || !uses_threads()) {
    echo 'skip needs threads and a test build';
}
?>
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

$pool = new Pool(2, minWorkers: 0);
TaskPool\Testing\chaos('1,thread.start=fail:1000');
foreach ([$pool->submit('time'), $pool->submit('time')] as $future) {
    show_thrown($future->await(...));
}
TaskPool\Testing\chaos('');
var_dump($pool->submit('abs', -1)->await(), $pool->stats()->failed);
?>
--EXPECTF--
TaskPool\WorkerError: The pool could not start a worker thread: %s
TaskPool\WorkerError: The pool could not start a worker thread: %s
int(1)
int(2)
