--TEST--
A running task can receive an object of a class that was loaded later, from a task of another pool
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../stopping/stopping.inc';

[$receivers, $senders, $channel] = [new Pool(1), new Pool(1), new Channel()];
$future = start($receivers, fn (Channel $started) => $started->send(true) ?? $channel->recv()::class);
require __DIR__ . '/late-class.inc';
$senders->submit(fn () => $channel->send(new LoadedLate()));
echo outcome($future), "\n";
?>
--EXPECT--
LoadedLate
