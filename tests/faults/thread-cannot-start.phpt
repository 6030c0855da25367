--TEST--
A thread that cannot be created is an error of the constructor, and leaves nothing behind
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_test_build() || !PHP_ZTS) {
    exit('skip needs a thread-safe test build');
}
?>
--FILE--
<?php

use TaskPool\Backend;
use TaskPool\Pool;
use TaskPool\WorkerError;

require __DIR__ . '/../support/helpers.inc';

TaskPool\Testing\chaos('1,thread.start=fail:1000');
show_thrown(fn () => new Pool(2, backend: Backend::Threads));

// Some of a pool's threads start, and a later one does not.
TaskPool\Testing\chaos('1,thread.start=fail:300');
for ($round = $refused = 0; $round < 12; $round++) {
    try {
        (new Pool(4, backend: Backend::Threads))->broadcast('time');
    } catch (WorkerError) {
        $refused++;
    }
}
var_dump($refused > 0, TaskPool\memory()['worker_heaps']->live);

TaskPool\Testing\chaos('1');
echo (new Pool(2, backend: Backend::Threads))->submit(fn () => 'working')->await(), "\n";
?>
--EXPECTF--
TaskPool\WorkerError: The pool could not start a worker thread: %s
bool(true)
int(0)
working
