--TEST--
A receiver that waits hears of the unawaited failure of the task that was to send
--FILE--
<?php

$channel = new TaskPool\Channel();
set_error_handler(fn (int $level, string $message) => $channel->send($message));
$pool = new TaskPool\Pool(1);
$gate = new TaskPool\Channel();
$pool->submit(fn () => $gate->recv() ?? throw new LogicException('the producer died'));
$gate->send(null);
echo $channel->recv(30), "\n";
?>
--EXPECTF--
A task that nobody awaited (%s) failed: LogicException: the producer died in %s
