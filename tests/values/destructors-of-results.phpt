--TEST--
A result that dies with its task is moved, and destructs once, in the submitter, even if nobody reads it
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/lease.inc';

$log = new Channel();
$gate = new Channel();
$pool = new Pool(1);

$results = [
    $pool->submit(fn () => [new Lease($log, 'outer', new Lease($log, 'inner'))])->await(),
    $pool->map(fn (int $i) => new Lease($log, "item $i"), [1, 2]),
    $pool->broadcast(fn () => new Lease($log, 'broadcast')),
    $pool->submit(function () use ($log) {
        $ring = new Lease($log, 'ring');
        return $ring->part = $ring;
    })->await(),
];
$pool->submit('gc_collect_cycles')->await();
show_log('held', $log);
unset($results);
gc_collect_cycles();
show_log('dropped', $log);

$pool->submit(fn () => $GLOBALS['kept'] = new Lease($log, 'kept'))->await();
show_log('kept by the worker', $log);
$pool->reload();
$pool->submit('time')->await();
show_log('at its end', $log);

$lease = new Lease($log, 'passed through');
for ($round = 0; $round < 3; $round++) {
    $future = $pool->submit(fn (Lease $lease) => $lease, $lease);
    unset($lease);
    wait_until($future->isDone(...));
    $pool->dispatch();
    $lease = $future->await();
    unset($future);
}
show_log('a copy came back', $log);
unset($lease);
show_log('dropped', $log);

show_thrown(fn () => $pool->submit(fn () => [new Lease($log, 'refused'), STDIN])->await());
show_log('could not cross', $log);

$pool->submit(fn () => new Lease($log, $gate->recv()));
$gate->send('dropped early');
$future = $pool->submit(fn () => new Lease($log, 'dropped late'));
wait_until($future->isDone(...));
unset($future);
$pool->dispatch();
show_log('never awaited', $log);

$make = fn (int $i) => $i ? new Lease($log, "item $i") : throw new LogicException('no item');
$pool->stream($make, [1, 2, 3], batchSize: 3)->current();
show_log('a stream was dropped', $log);
show_thrown(fn () => $pool->map($make, [1, 2, 0], batchSize: 3));
show_log('a map failed', $log);
$started = new Channel();
$items = function () use ($gate, $started) {
    yield from [1, 0];
    $gate->send('both are queued');
    $started->recv();
    throw new LogicException('no more items');
};
$pool->submit(fn () => $gate->recv());
$make_or_wait = fn (int $i) => $i ? new Lease($log, "item $i") : $started->send(1) ?? $gate->recv();
show_thrown(fn () => $pool->map($make_or_wait, $items(), batchSize: 3));
$pool->submit('time')->await();
show_log('a batch was stopped', $log);
iterator_count($pool->settle($make, [1, 2]));
show_log('settled', $log);
?>
--EXPECTF--
held: none
dropped: broadcast in the script, inner in the script, item 1 in the script, item 2 in the script, outer in the script, ring in the script
kept by the worker: none
at its end: kept in a worker
a copy came back: none
dropped: passed through in the script
TaskPool\TransferError: $result[1] cannot be transferred: %s
could not cross: refused in a worker
never awaited: dropped early in the script, dropped late in the script
a stream was dropped: item 1 in the script, item 2 in the script, item 3 in the script
LogicException: no item
a map failed: item 1 in the script, item 2 in the script
LogicException: no more items
a batch was stopped: item 1 in a worker
settled: item 1 in the script, item 2 in the script
