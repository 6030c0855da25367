--TEST--
Worker processes leave the descriptors that stream_select() can take to the program
--SKIPIF--
<?php
$limit = function_exists('posix_getrlimit') ? posix_getrlimit()['soft openfiles'] : 0;
if ($limit !== 'unlimited' && $limit < 2048) {
    exit('skip needs a limit of 2,048 open files');
}
?>
--FILE--
<?php

require __DIR__ . '/processes.inc';

// With these, the workers' descriptors alone would use up the numbers below 1024.
$others = array_map(fn () => fopen(__FILE__, 'r'), range(1, 995));
$pool = process_pool(8);
$pids = $pool->broadcast('getmypid');
exec("kill -KILL $pids[0]");
wait_until(fn () => $pool->stats()->restarts === 1);
$pool->broadcast('time');

$pool->submit('strrev', 'nekow')->onDone(fn ($future) => print($future->await() . "\n"));
$streams = [$pool->completionStream()];
var_dump(stream_select($streams, $none, $none, 30));
$pool->dispatch();
?>
--EXPECT--
int(1)
woken
