--TEST--
cancel() removes a queued task, says whether it was in time, and takes nothing from a channel
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/stopping.inc';

$pool = new Pool(1);
$log = new Channel();
$gate = new Channel();
$running = start($pool, fn (Channel $started) => [$started->send(true), $gate->recv()]);
$queued = $pool->submit(fn () => $log->send('cancelled task ran'));
$behind = $pool->submit(fn () => 'behind');

echo json_encode([$queued->cancel(), $queued->isDone(), $queued->cancel(), $queued->metrics()]), "\n";
show_thrown($queued->await(...));
show_thrown(fn () => $running->await(0.001));
echo json_encode([$running->cancel(), $running->isDone(), $running->cancel()]), "\n";
$gate->send('sent after the cancel');
show_thrown(fn () => $running->await(0));
echo json_encode([$behind->await(), $behind->cancel(), $behind->await(), drain($log), drain($gate)]), "\n";

$rendezvous = new Channel(0);
$sender = $pool->submit(fn () => $rendezvous->send('withdrawn'));
TaskPool\select([$rendezvous]);
$sender->cancel();
$pool->submit(fn () => null)->await();
show_thrown(fn () => $rendezvous->recv(0));

$pool->close();
echo json_encode(array_slice((array) $pool->stats(), 2)), "\n";
?>
--EXPECTF--
[true,true,false,null]
TaskPool\CancelledException: The task was cancelled [task: %s]
TaskPool\TimeoutException: The wait timed out; the task goes on [task: %s, timeout: %f s]
[true,true,false]
TaskPool\CancelledException: The task was cancelled [task: %s]
["behind",false,"behind",[],["sent after the cancel"]]
TaskPool\TimeoutException: The wait timed out
{"pending":0,"running":0,"completed":2,"failed":0,"cancelled":3,"restarts":0,"retries":0}
