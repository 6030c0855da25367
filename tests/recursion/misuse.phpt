--TEST--
A pool crosses only to its own tasks, and they cannot end or renew it
--FILE--
<?php

use TaskPool\{Channel, Local, Pool, Profiler};

require __DIR__ . '/../support/helpers.inc';

$pool = new Pool(1);
$other = new Pool(1);
show_thrown(fn () => $other->submit(fn () => $pool));
show_thrown(fn () => $other->map('is_object', [$pool]));
show_thrown(fn () => (new Channel())->send($pool));
show_thrown(fn () => new Local(fn () => $pool));
show_thrown($pool->submit(fn () => $pool)->await(...));
echo json_encode($pool->map(fn ($given) => $given->submit('abs', -1)->await(), [$pool, $pool])), "\n";
$pool->submit(function () use ($pool) {
    foreach (['close', 'cancel', 'reload', 'dispatch', 'completionStream'] as $method) {
        show_thrown($pool->$method(...));
    }
    show_thrown(fn () => $pool->broadcast('time'));
    show_thrown(fn () => $pool->submit('time')->onDone(fn () => 1));
    show_thrown(fn () => Profiler::start($pool));
    show_thrown(fn () => (new Pool(1))->submit(fn () => $pool));
    $GLOBALS['kept'] = $pool;
})->await();
echo $pool->submit(fn () => $GLOBALS['kept']->submit('strrev', 'tpek')->await())->await(), "\n";

$pool = new Pool(1, teardown: fn () => show_thrown(fn () => $GLOBALS['kept']->submit('time')));
$pool->submit(fn () => (bool) $GLOBALS['kept'] = $pool);
$pool->close();
?>
--EXPECTF--
TaskPool\TransferError: $pool cannot be transferred: it is a TaskPool\Pool, which only its own tasks can be given. %s
TaskPool\TransferError: $items[0] cannot be transferred: it is a TaskPool\Pool, %s
TaskPool\TransferError: $value cannot be transferred: it is a TaskPool\Pool, %s
TaskPool\TransferError: $pool cannot be transferred: it is a TaskPool\Pool, %s
TaskPool\TransferError: $result cannot be transferred: it is a TaskPool\Pool, %s
[1,1]
Error: close() cannot be used on a pool inside its own tasks, but only where the pool was made
Error: cancel() cannot be used %s
Error: reload() cannot be used %s
Error: dispatch() cannot be used %s
Error: completionStream() cannot be used %s
Error: broadcast() cannot be used %s
Error: Future::onDone() cannot be used %s
Error: A profiler cannot be used %s
TaskPool\TransferError: $pool cannot be transferred: it is a TaskPool\Pool, %s
kept
TaskPool\ClosedException: The pool is closed
