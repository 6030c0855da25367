--TEST--
A channel carries copies of any value, channels too, and outlives the worker that made it
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

$channel = new Channel();
$object = (object) ['n' => 1];
$channel->send([$object, $object]);
$object->n = 2;
[$first, $second] = $channel->recv();
var_dump($first->n, $first === $second);
show_thrown(fn () => $channel->send(['log' => STDERR]));
var_dump(count($channel));

$pool = new Pool(1);
$server = $pool->submit(function () use ($channel) {
    foreach ($channel as [$job, $reply]) {
        $reply->send($job());
    }
});
$large = random_bytes(3 << 20);
$channel->send([fn () => strrev($large), $reply = new Channel(0)]);
var_dump($reply->recv(30) === strrev($large));
eval('const DECLARED_LATER = "a constant that is newer than the task";');
$channel->send([fn () => DECLARED_LATER, $reply]);
echo $reply->recv(30), "\n";
$channel->close();

$made = $pool->submit(function () {
    $outer = new Channel();
    $outer->send($inner = new Channel());
    $inner->send('made in a worker');
    return $outer;
})->await(30);
$pool->close();
echo $made->recv(0)->recv(0), "\n";
?>
--EXPECTF--
int(1)
bool(true)
TaskPool\TransferError: $value['log'] %sresource%S
int(0)
bool(true)
a constant that is newer than the task
made in a worker
