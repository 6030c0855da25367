--TEST--
A connected pool's waits suspend under a waiter, its completion stream is readable, and its tasks have a context
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/served.inc';
require __DIR__ . '/../support/manual-waiter.inc';

function wait_for_stream($stream)
{
    $streams = [$stream];
    stream_select($streams, $none, $none, 30) or exit('the stream never became readable');
}

$server = new Server('2, around: fn (Closure $task, mixed $context) => $context ? "$context:" . $task() : $task()');
$folder = $server->folder;

$tenant = 'first';
$pool = Pool::connect($server->address, context: function () use (&$tenant) {
    return $tenant;
});
$first = $pool->submit('abs', -1);
$tenant = 'second';
echo $first->await(), ' ', implode(' ', $pool->map('abs', [-2, -3])), "\n";

$pool = Pool::connect($server->address);
$stream = $pool->completionStream();
$pool->submit('wait_for_file', "$folder/callback")->onDone(fn ($future) => print($future->await() . "\n"));
$streams = [$stream];
echo stream_select($streams, $none, $none, 0), ' ', $pool->dispatch(), "\n";
touch("$folder/callback");
do {
    wait_for_stream($stream);
} while (!$pool->dispatch());

TaskPool\set_waiter($waiter = new ManualWaiter());
$run = function (Fiber $fiber) use ($waiter) {
    while (!$fiber->isTerminated()) {
        // A map() lets the loop run by a suspension that times out at once.
        if ($waiter->timeouts[spl_object_id($fiber)] === 0.0) {
            $fiber->resume();
        } else {
            wait_for_stream($waiter->stream);
            ($waiter->wake)();
        }
    }
};
$slow = start_fiber(fn () => print($pool->submit('wait_for_file', "$folder/slow")->await() . "\n"));
$lost = start_fiber(fn () => show_thrown($pool->submit('sleep', 60)->await(...)));
echo "both are suspended\n";
touch("$folder/slow");
$run($slow);
$run(start_fiber(fn () => print(array_sum($pool->map('abs', range(-100, -1))) . "\n")));
$server->process->signal(9);
$run($lost);
?>
--EXPECT--
first:1 second:2 second:3
0 0
found
both are suspended
found
5050
TaskPool\ConnectionException: The connection to the server was lost: it has gone [task: sleep]
