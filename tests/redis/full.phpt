--TEST--
When Redis is full, the tasks whose futures have failed are cancelled at once, and the client can go on afterwards
--SKIPIF--
<?php

require __DIR__ . '/redis.inc';
skip_without_redis();
?>
--FILE--
<?php

require __DIR__ . '/redis.inc';

// The end of a lease would cancel the tasks too.
$queue = new Queue('&lease=600');
$server = $queue->serve();
$pool = $queue->connect();
$futures = [$pool->submit($queue->blocker('running')), $pool->submit('touch', "$queue->folder/queued")];
$queue->runs('running');
wait_until(fn () => $queue->status()['queued'] === 1);
$queue->call('CONFIG', 'SET', 'maxmemory', 1);
foreach ([$pool->submit('abs', -1), ...$futures] as $future) {
    show_thrown($future->await(...));
}
wait_until(fn () => file_exists("$queue->folder/running.ended"));
$queue->call('CONFIG', 'SET', 'maxmemory', 0);
var_dump($pool->submit('abs', -2)->await(), $queue->status()['queued'], file_exists("$queue->folder/queued"));
?>
--EXPECTF--
TaskPool\ConnectionException: The connection to the server was lost: Redis said: %SOOM %s
TaskPool\ConnectionException: The connection to the server was lost: Redis said: %SOOM %s
TaskPool\ConnectionException: The connection to the server was lost: Redis said: %SOOM %s
int(2)
int(0)
bool(false)
