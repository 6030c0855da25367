--TEST--
A served pool is fair, and survives its clients' faults, signals and its own death
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/served.inc';

$server = new Server(1);
$folder = $server->folder;
$pool = Pool::connect($server->address);

$busy = $server->client('for ($i = 0; $i < 5000; $i++) { $all[] = $pool->submit("usleep", 20000); }
    echo "queued\n"; sleep(60);');
echo $busy->line(), ' ', $pool->submit('abs', -1)->await(20), "\n";
unset($busy);
$killed = $server->client('$future = $pool->submit("sleep", 60);
    while (!$pool->stats()->running) { usleep(1000); } echo "running\n"; sleep(60);');
echo $killed->line(), ' ';
unset($killed);
echo $pool->submit('abs', -2)->await(20), "\n";
echo $server->client('$pool->submit("sleep", 60); throw new Exception();')->finish(), "\n";
echo $server->client("\$pool->submit('usleep', 20000); \$pool->submit('touch', '$folder/ran');")->finish(), "\n";
echo wait_for_file("$folder/ran"), "\n";

foreach (["GET / HTTP/1.0\r\n\r\n", "TPL1\x09\0\0\0\0", "TPL1\x05\0\0\0\0\x03old", "TPL1\xff\xff\xff\xff"] as $bytes) {
    $socket = stream_socket_client($server->address);
    fwrite($socket, $bytes);
    stream_socket_shutdown($socket, STREAM_SHUT_WR);
    echo strstr(preg_replace('/^.{9}[\x80-\xff]*./s', '', stream_get_contents($socket)) . ',', ',', true), "\n";
}
echo $server->command('serve')->finish(), "\n";

$lost = $pool->submit('sleep', 60);
$server->process->signal(9);
show_thrown($lost->await(...));
$server->process->finish();
show_thrown(fn () => $pool->submit('time'));
$server->start();

$futures = [$pool->submit('wait_for_file', "$folder/go")];
for ($i = 0; $i < 200; $i++) {
    $futures[] = $pool->submit('abs', -1);
}
$server->process->signal(1);
$server->process->signal(15);
wait_until(fn () => !@stream_socket_client($server->address));
touch("$folder/go");
echo json_encode(array_count_values(TaskPool\await_all($futures))), ' ', $server->process->finish(), "\n";
?>
--EXPECTF--
queued 1
running 2
status 255
status 0
found
the bytes are not in taskpool's protocol
its last frame was cut off
the builds differ: the client is old
a frame is larger than the limit
%sanother server is listening there already | status 1
TaskPool\ConnectionException: The connection to the server was lost: it has gone [task: sleep]
TaskPool\ConnectionException: Cannot connect to unix://%s: Connection refused
{"found":1,"1":200} status 0
