--TEST--
A password in the address of `taskpool serve` does not stay in the list of processes
--SKIPIF--
<?php

require __DIR__ . '/redis.inc';
skip_without_redis();
if (PHP_OS !== 'Linux') {
    die('skip needs /proc');
}
?>
--FILE--
<?php

require __DIR__ . '/redis.inc';

$queue = new Queue();
$queue->call('ACL', 'SETUSER', 'default', '>hunter@2');
$queue->address = str_replace('//', '//:hunter@2@', $queue->address);
$server = $queue->serve();
echo rtrim(file_get_contents("/proc/$server->pid/cmdline")), "\n";
// A worker that starts later still gets the environment, whose first place in memory the title has taken.
$pool = $queue->connect();
show_thrown($pool->submit(fn () => exit(1))->await(...));
var_dump($pool->submit('getenv', 'PATH')->await() === getenv('PATH'));
?>
--EXPECTF--
taskpool serve --workers 1 redis://***@127.0.0.1:%d?queue=test
TaskPool\WorkerError: exit(1) was called%S
bool(true)
