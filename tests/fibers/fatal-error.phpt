--TEST--
A fatal error in a worker withdraws the waits of its suspended fibers
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';
require __DIR__ . '/../support/manual-waiter.inc';

$pool = new Pool(1);
[$in, $out] = [new Channel(), new Channel(0)];
show_thrown($pool->submit(function () use ($in, $out) {
    TaskPool\set_waiter(new ManualWaiter());
    $fibers = [start_fiber($in->recv(...)), start_fiber($in->recv(...)), start_fiber(fn () => $out->send('lost'))];
    eval('class ManualWaiter {}');
})->await(...));
$in->send('kept');
echo $pool->submit(fn () => $in->recv())->await(), "\n";
show_thrown(fn () => $out->recv(0));
?>
--EXPECTF--
TaskPool\WorkerError: %sManualWaiter%s
kept
TaskPool\TimeoutException: The wait timed out
