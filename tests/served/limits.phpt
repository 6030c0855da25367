--TEST--
A served pool refuses more clients than its limit, and a client that stops reading cannot grow it
--EXTENSIONS--
pcntl
posix
--SKIPIF--
<?php

if (!posix_setrlimit(POSIX_RLIMIT_NOFILE, 2048, 2048)) {
    exit('skip needs 2,048 descriptors');
}
?>
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/served.inc';

posix_setrlimit(POSIX_RLIMIT_NOFILE, 2048, 2048);
$server = new Server(1);
$pool = Pool::connect($server->address);

$gate = $pool->submit('wait_for_file', "$server->folder/go");
wait_until(fn () => $pool->stats()->running);
$frozen = $server->client('for ($i = 0; $i < 500; $i++) { $futures[] = $pool->submit("str_repeat", "x", 100000); }
    $pool->stats();
    echo "queued\n";
    for ($bytes = 0; $futures; $bytes += strlen(array_shift($futures)->await()));
    echo $bytes;');
echo $frozen->line(), "\n";
$frozen->signal(SIGSTOP);
touch("$server->folder/go");
// The clients take turns, so the frozen one would have none left after these.
for ($i = 0; $i < 500; $i++) {
    $pool->submit('abs', 1)->await();
}
$queued = $server->status('queued');
echo $queued > 400 && $queued < 500 ? 'most still wait' : $queued, "\n";
$frozen->signal(SIGCONT);
echo $frozen->finish(), "\n";

wait_until(fn () => $server->status('clients') === 1);
for ($sockets = []; count($sockets) < 1023;) {
    $sockets[] = stream_socket_client($server->address);
}
show_thrown(fn () => Pool::connect($server->address));
echo $pool->submit('abs', -1)->await(), "\n";
$sockets = [];
$pool->stats();
echo Pool::connect($server->address)->submit('abs', -2)->await(), "\n";
echo $server->stop(), "\n";
?>
--EXPECTF--
queued
most still wait
50000000 | status 0
TaskPool\ConnectionException: Cannot connect to unix://%s: the server refused this client: the server has reached its limit of 1024 clients
1
2
taskpool: refused a client: the server has reached its limit of 1024 clients | status 0
