--TEST--
A forged, replayed or expired entry is counted and never run
--SKIPIF--
<?php

require __DIR__ . '/redis.inc';
skip_without_redis();
?>
--FILE--
<?php

require __DIR__ . '/redis.inc';

/** Occupies the only worker, and returns a queued task's future, its stream and the stream's entry. */
function queued_task(Queue $queue, TaskPool\Pool $pool, string $name)
{
    $pool->submit($queue->blocker("before-$name"));
    $queue->runs("before-$name");
    $future = $pool->submit('file_put_contents', "$queue->folder/$name", "genuine\n", FILE_APPEND);
    wait_until(fn () => $queue->status()['queued'] === 1);
    $stream = current(preg_grep('/:[0-9a-f]{17}$/', $queue->call('KEYS', '*')));
    return [$future, $stream, $queue->call('XRANGE', $stream, '-', '+')[0]];
}

function expect_rejected(Queue $queue, int $count)
{
    wait_until(fn () => $queue->status()['rejected'] >= $count);
    echo $queue->status()['rejected'], " rejected\n";
}

$queue = new Queue('&lease=2');
$server = $queue->serve();
$pool = $queue->connect();

echo "-- copies and junk beside a task, and the command that added it\n";
$monitor = stream_socket_client("unix://$queue->folder/redis.sock");
fwrite($monitor, "MONITOR\r\n");
fgets($monitor);
[$future, $stream, [$id, $fields]] = queued_task($queue, $pool, 'copied');
$client = substr($stream, 0, -17);
$saved = array_map(fn ($key) => [$key, $queue->call('DUMP', $key)], [$stream, "{$client}levels", "{$client}queued"]);
$turns = current(preg_grep('/:turns$/', $queue->call('KEYS', '*')));
$saved[] = [$turns, $queue->call('DUMP', $turns)];
$queue->call('XADD', $stream, '*', ...$fields);
$queue->call('XADD', $stream, '*', 'junk', 'junk');
$queue->release('before-copied');
$future->await();
while (!preg_match('/ "EVAL" .*HINCRBY.*genuine/', $line = fgets($monitor))) {
}
fclose($monitor);
preg_match_all('/"((?:[^"\\\\]++|\\\\.)*+)"/', $line, $words);
$queue->call(...array_map(stripcslashes(...), $words[1]));
expect_rejected($queue, 3);

echo "-- the keys are put back as they were before the task ran\n";
$queue->call('MULTI');
foreach ($saved as [$key, $value]) {
    $queue->call('RESTORE', $key, 60000, $value, 'REPLACE');
}
$queue->call('EXEC');
echo $server->line(), "\n", $queue->runs('copied'), " run\n";
// The client counts the second end of that task too.
expect_rejected($queue, 5);

echo "-- a changed task\n";
[$future, $stream, [$id, $fields]] = queued_task($queue, $pool, 'changed');
$queue->call('MULTI');
$queue->call('DEL', $stream);
$queue->call('XADD', $stream, $id, ...str_replace('genuine', 'altered', $fields));
$queue->call('EXEC');
$queue->release('before-changed');
show_thrown($future->await(...));

echo "-- a removed task\n";
[$future, $stream] = queued_task($queue, $pool, 'removed');
$queue->call('DEL', $stream);
$queue->release('before-removed');
show_thrown($future->await(...));

echo "-- a changed Shared value\n";
$pool->submit($queue->blocker('before-shared'));
$queue->runs('before-shared');
$shared = new TaskPool\Shared(str_repeat('s', 10000));
$future = $pool->submit(fn () => $shared->get());
wait_until(fn () => $queue->status()['queued'] === 1);
foreach ($queue->call('KEYS', '*:blob:*') as $key) {
    $queue->call('STRLEN', $key) > 10000 && $queue->call('SETRANGE', $key, 5000, 'altered');
}
$queue->release('before-shared');
show_thrown($future->await(...));

echo "-- an expired task\n";
$hasty = TaskPool\Pool::connect("$queue->address&expiry=0.1", SECRET);
$pool->submit($queue->blocker('before-expired'));
$queue->runs('before-expired');
$future = $hasty->submit('touch', "$queue->folder/expired");
usleep(150_000);
$queue->release('before-expired');
show_thrown($future->await(...));

echo "-- a forged result\n";
[$future, $stream, [$id, $fields]] = queued_task($queue, $pool, 'answered');
$queue->call('XADD', "{$client}results", '*', 'kind', 1, 'tasks', $fields[1], 'signed', $fields[3]);
show_thrown($future->await(...));
$queue->call('DEL', $stream);
$queue->release('before-answered');
expect_rejected($queue, 9);
$ran = array_intersect(scandir($queue->folder), ['changed', 'removed', 'answered', 'expired']);
var_dump($ran, $pool->submit('abs', -1)->await());
?>
--EXPECTF--
-- copies and junk beside a task, and the command that added it
3 rejected
-- the keys are put back as they were before the task ran
%Staskpool: rejected a task: it has run before
1 run
5 rejected
-- a changed task
TaskPool\ConnectionException: The server rejected the task: its signature is wrong%S
-- a removed task
TaskPool\ConnectionException: The task was not run: its entry was removed from Redis%S
-- a changed Shared value
TaskPool\ConnectionException: The server rejected the task: a task needs a blob that was not sent%s
-- an expired task
TaskPool\ConnectionException: The server rejected the task: it has expired%S
-- a forged result
TaskPool\ConnectionException: The task's result was rejected: its signature is wrong%S
9 rejected
array(0) {
}
int(1)
