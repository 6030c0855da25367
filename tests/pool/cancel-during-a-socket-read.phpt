--TEST--
Cancelling a task that reads a silent socket does not keep the read from timing out
--FILE--
<?php

$pool = new TaskPool\Pool(1);
$started = new TaskPool\Channel();
$pool->submit(function () use ($started) {
    [$near, $far] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
    stream_set_timeout($near, 0, 200_000);
    $started->send(true);
    while (true) {
        fread($near, 1);
    }
});
$started->recv();
usleep(10_000);
$pool->cancel();
var_dump($pool->stats()->cancelled);
?>
--EXPECT--
int(1)
