--TEST--
A wait dispatches pending signals even if it has no need to block
--SKIPIF--
<?php

echo function_exists('pcntl_signal') && function_exists('posix_kill') ? '' : 'skip needs pcntl and posix';
?>
--FILE--
<?php

pcntl_signal(SIGUSR1, fn () => print("handled\n"));
$channel = new TaskPool\Channel();
$channel->send("received\n");
posix_kill(getmypid(), SIGUSR1);
echo $channel->recv();

$future = (new TaskPool\Pool(1))->submit(fn () => "awaited\n");
posix_kill(getmypid(), SIGUSR1);
echo $future->await();
?>
--EXPECT--
handled
received
handled
awaited
