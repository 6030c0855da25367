--TEST--
Unbounded, bounded and rendezvous channels keep order, and a send that times out sends nothing
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

use function TaskPool\select;

require __DIR__ . '/../stopping/stopping.inc';

$pool = new Pool(1);
foreach ([null, 3, 1, 0] as $capacity) {
    $channel = new Channel($capacity);
    $pool->submit(function () use ($channel) {
        array_map($channel->send(...), range(0, 299));
        $channel->close();
    });
    var_dump(iterator_to_array($channel) === range(0, 299));
}

$channel = new Channel();
array_map($channel->send(...), [null, false, 0, '', []]);
echo count($channel), ' ', json_encode(drain($channel)), "\n";
show_thrown(fn () => $channel->recv(0));
$before = hrtime(true);
show_thrown(fn () => $channel->recv(0.02));
var_dump(hrtime(true) - $before >= 20_000_000);

$channel = new Channel(2);
$channel->send('a', 0);
$channel->send('b', 0);
show_thrown(fn () => $channel->send('lost', 0));
show_thrown(fn () => $pool->submit(fn () => $channel->send('lost', 0.002))->await());
$sender = $pool->submit(fn () => $channel->send('c'));
show_thrown(fn () => $sender->await(0.01));
echo $channel->recv(), $sender->await(30), implode(drain($channel)), "\n";

$channel = new Channel(0);
show_thrown(fn () => $channel->send('lost', 0.002));
show_thrown(fn () => $channel->recv(0));
$sender = $pool->submit(fn () => $channel->send('handed over'));
select([$channel], 30);
show_thrown(fn () => $sender->await(0.01));
echo $channel->recv(0), $sender->await(30), "\n";
?>
--EXPECTF--
bool(true)
bool(true)
bool(true)
bool(true)
5 [null,false,0,"",[]]
TaskPool\TimeoutException: The wait timed out
TaskPool\TimeoutException: The wait timed out
bool(true)
TaskPool\TimeoutException: The wait timed out
TaskPool\TimeoutException: The wait timed out
TaskPool\TimeoutException: The wait timed out; the task goes on [task: %s, timeout: %f s]
abc
TaskPool\TimeoutException: The wait timed out
TaskPool\TimeoutException: The wait timed out
TaskPool\TimeoutException: The wait timed out; the task goes on [task: %s, timeout: %f s]
handed over
