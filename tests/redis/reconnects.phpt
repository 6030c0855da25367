--TEST--
Both sides connect again when Redis restarts, loses its keys or hangs up, and nothing runs twice
--SKIPIF--
<?php

require __DIR__ . '/redis.inc';
skip_without_redis();
?>
--FILE--
<?php

require __DIR__ . '/redis.inc';

$queue = new Queue('&lease=2');
$server = $queue->serve();
$pool = $queue->connect();

echo "-- Redis restarts from a snapshot that has a task which has run since\n";
$blocker = $pool->submit($queue->blocker('first'));
$queue->runs('first');
$once = $pool->submit('file_put_contents', "$queue->folder/once", "\n", FILE_APPEND);
wait_until(fn () => $queue->status()['queued'] === 1);
$queue->call('SAVE');
$queue->release('first');
$once->await();
$lost = $pool->submit($queue->blocker('lost'));
$queue->runs('lost');
$queue->start();
show_thrown($lost->await(...));
echo $pool->submit('abs', -2)->await(), ' ', $queue->runs('once'), ' ', $queue->runs('lost'), "\n";

echo "-- the server's connections break\n";
$cut = $pool->submit($queue->blocker('cut'));
$queue->runs('cut');
// A wait inside Redis can have ended just now.
wait_until(function () use ($queue, &$found) {
    return preg_match('/^id=(\d+) .* cmd=blpop/m', $queue->call('CLIENT', 'LIST'), $found);
});
$queue->call('CLIENT', 'KILL', 'ID', $found[1]);
show_thrown($cut->await(...));

echo "-- the scripts and the keys are flushed\n";
$queue->call('SCRIPT', 'FLUSH');
$flushed = $pool->submit($queue->blocker('flushed'));
$queue->runs('flushed');
$queue->call('FLUSHALL');
show_thrown($flushed->await(...));
echo $pool->submit('abs', -3)->await(), "\n";
$server->signal(15);
echo str_replace(' | ', "\n", $server->finish()), "\n";
?>
--EXPECTF--
-- Redis restarts from a snapshot that has a task which has run since
TaskPool\ConnectionException: The connection to the server was lost: %s
2 1 1
-- the server's connections break
TaskPool\ConnectionException: The task's server was lost: its connection to Redis broke%S
-- the scripts and the keys are flushed
TaskPool\ConnectionException: The connection to the server was lost: Redis said: LOST the lease of this client %s
3
%Staskpool: cancelled all tasks after losing redis://127.0.0.1:%d?queue=test: %A
%Staskpool: connected again to redis://127.0.0.1:%d?queue=test
status 0
