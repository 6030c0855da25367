--TEST--
A task's output buffers end with it, and the bootstrap's take none of its captured output
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../stopping/stopping.inc';

function show_captured(Pool $pool, Closure $work)
{
    $future = $pool->submit(new Task($work, captureOutput: true));
    echo json_encode([outcome($future), $future->output()]), "\n";
}

$pool = new Pool(1, bootstrap: fn () => ob_start());
$pool->submit(fn () => print('before, '))->await();
show_captured($pool, fn () => print('plain'));
show_captured($pool, fn () => ob_start(fn ($text) => strtoupper($text)) && print('left open'));
$pool->submit(fn () => print('after'))->await();
var_dump($pool->submit('ob_get_clean')->await());

echo "-- the bootstrap's buffer is gone\n";
$pool->submit(fn () => ob_start() && print("still flushed at the task's end\n"))->await();
var_dump($pool->submit('ob_get_level')->await());

echo "-- a buffer that cannot be removed\n";
show_captured($pool, fn () => ob_start(flags: 0) && print('first'));
$pool->submit(fn () => ob_start(flags: 0) && print("second\n"))->await();
var_dump($pool->submit('ob_get_level')->await());

echo "-- a worker that dies\n";
$pool->reload();
show_captured($pool, function () {
    echo 'plain, ';
    ob_start();
    echo 'buffered';
    eval('function strlen() {}');
});
show_captured($pool, function () {
    echo 'plain';
    ob_start(fn () => ob_start());
});
$pool->submit(fn () => print("held until the worker ends\n"))->await();
$future = $pool->submit(new Task(fn () => ob_start(fn () => eval('function strlen() {}')), captureOutput: true));
$died = outcome($future);
$pool->submit('time')->await();
echo $died, "\n";
show_captured($pool, fn () => print('afresh'));
?>
--EXPECT--
[1,"plain"]
[true,"LEFT OPEN"]
string(13) "before, after"
-- the bootstrap's buffer is gone
still flushed at the task's end
int(0)
-- a buffer that cannot be removed
[true,"first"]
second
int(0)
-- a worker that dies
["WorkerError","plain, buffered"]
["WorkerError","plain"]
held until the worker ends
WorkerError
[1,"afresh"]
