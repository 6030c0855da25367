--TEST--
A fiber that is destroyed, or has an exception thrown into its wait, leaves nothing behind and loses no value
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';
require __DIR__ . '/../support/manual-waiter.inc';

$pool = new Pool(1);
TaskPool\set_waiter($waiter = new ManualWaiter());
$endings = [
    'destroyed' => fn (&$fiber) => $fiber = null,
    'thrown into' => fn (&$fiber) => show_thrown(fn () => $fiber->throw(new DomainException('enough'))),
];
foreach ($endings as $name => $end) {
    echo "-- $name\n";
    $channel = new Channel();
    $first = start_fiber(fn () => print("the first got {$channel->recv()}\n"));
    $second = start_fiber(fn () => print("the second got {$channel->recv()}\n"));
    $channel->send('the value');
    $end($first);
    ($waiter->wake)();

    $rendezvous = new Channel(0);
    $sender = start_fiber(fn () => $rendezvous->send('withdrawn'));
    $end($sender);
    show_thrown(fn () => $rendezvous->recv(0));

    $future = $pool->submit(fn () => $channel->recv());
    $fiber = start_fiber(fn () => TaskPool\select([$rendezvous, $future]));
    $end($fiber);
    $channel->send('the task went on');
    wait_until($future->isDone(...));
    echo $future->await(), "\n";
    var_dump($waiter->wake === null && $waiter->fibers === []);
}

echo "-- a wait stays with its waiter, and blocks once there is none\n";
$fiber = start_fiber(fn () => print($channel->recv() . "\n"));
var_dump(TaskPool\set_waiter(null) === $waiter, TaskPool\set_waiter(null));
$channel->send('late');
($waiter->wake)();

echo "-- the script ends while fibers wait\n";
TaskPool\set_waiter($waiter);
$left = start_fiber(function () use ($channel) {
    try {
        $channel->recv();
    } finally {
        show_thrown(fn () => $channel->recv(0.01));
    }
});
?>
--EXPECT--
-- destroyed
the second got the value
TaskPool\TimeoutException: The wait timed out
the task went on
bool(true)
-- thrown into
DomainException: enough
the second got the value
DomainException: enough
TaskPool\TimeoutException: The wait timed out
DomainException: enough
the task went on
bool(true)
-- a wait stays with its waiter, and blocks once there is none
bool(true)
NULL
late
-- the script ends while fibers wait
TaskPool\TimeoutException: The wait timed out
