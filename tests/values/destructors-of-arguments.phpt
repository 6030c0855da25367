--TEST--
The submitter keeps what it gives a task until the task ends, and a copy destructs only if it has changed
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Local;
use TaskPool\Pool;

require __DIR__ . '/lease.inc';

class Sleeper extends Lease
{
    public function __wakeup()
    {
    }
}

class Bag extends ArrayObject
{
    use Reports;
}

class Upload extends SplFileInfo
{
    use Reports;
}

$log = new Channel();
$gate = new Channel();
$pool = new Pool(1);

$held = new Lease($log, 'held');
$pool->submit(fn (Lease $lease) => json_encode([get_object_vars($lease), $lease == $lease]), $held)->await();
$pool->submit(fn (array $nested) => 1, nested: [(object) ['lease' => $held]])->await();
$pool->submit((fn () => $this->name)->bindTo($held))->await();
$pool->broadcast(fn () => $held->name);
$pool->map(fn (Lease $lease) => $held->name, [$held, $held]);
$local = new Local(fn () => $held->name);
$pool->submit(fn () => $local->get())->await();
(new Pool(1, bootstrap: fn () => $held->name))->close();
show_thrown(fn () => $pool->submit(fn (Lease $lease) => throw new LogicException('failed'), $held)->await());
show_log('unchanged', $log);

$future = $pool->submit(fn (Lease $lease) => $gate->recv(), new Lease($log, 'awaited'));
$pool->submit(fn (Lease $lease) => 1, new Lease($log, 'forgotten'));
$cancelled = $pool->submit(fn (Lease $lease) => 1, new Lease($log, 'cancelled'));
show_log('while they wait', $log);
$cancelled->cancel();
$gate->send(1);
$future->await();
$pool->submit('time')->await();
$pool->dispatch();
show_log('once they have ended', $log);

$leases = function () use ($log) {
    foreach (range(1, 3) as $i) {
        yield new Lease($log, "item $i");
    }
};
$stream = $pool->stream(fn (Lease $lease) => count($log), $leases(), batchSize: 3);
echo 'destructed before the first item ran: ', $stream->current(), "\n";
iterator_to_array($stream);
show_log('streamed', $log);

$changes = [
    'element' => [null, fn (Lease $lease) => $lease->notes[] = 1],
    'string' => ['ab', fn (Lease $lease) => $lease->part[0] = 'c'],
    'unset' => [null, function (Lease $lease) {
        unset($lease->part);
    }],
    'inner object' => [(object) ['n' => 1], fn (Lease $lease) => $lease->part->n++],
    'queue' => [new SplQueue(), fn (Lease $lease) => $lease->part[] = 1],
    'heap' => [new SplMinHeap(), fn (Lease $lease) => $lease->part->insert(1)],
    'date' => [new DateTime('2020-01-01'), fn (Lease $lease) => $lease->part->modify('+1 day')],
    'far element' => [range(0, 20000), fn (Lease $lease) => $lease->part[20000] = 0],
];
foreach ($changes as $name => [$part, $change]) {
    $lease = new Lease($log, $name, $part);
    $pool->submit(fn (Lease $lease) => strlen(print_r($lease, true)), $lease)->await();
    $pool->submit($change, $lease)->await();
    unset($lease);
    show_log('read, then changed', $log);
}

$ring = new Lease($log, 'ring');
$ring->part = $ring;
$pool->submit(fn (Lease $lease) => 1, $ring)->await();
$pool->submit('gc_collect_cycles')->await();
$pool->submit(fn (Lease $lease) => (bool) $GLOBALS['idle'] = $lease, $held)->await();
$pool->submit(fn (Lease $lease) => (bool) $GLOBALS['writer'] = $lease, $writer = new Lease($log, 'writer'))->await();
$pool->submit(fn () => $GLOBALS['writer']->notes[] = 'later')->await();
$pool->reload();
$pool->submit('time')->await();
show_log('kept by the worker', $log);

foreach ([new Sleeper($log, 'sleeper'), new Bag($log, 'bag'), new Upload($log, 'upload')] as $object) {
    $pool->submit('is_object', $object)->await();
    $pool->submit(function (object $object) {
        $clone = clone $object;
        $clone->name .= ' clone';
    }, $object)->await();
}
show_log('other classes', $log);
?>
--EXPECT--
LogicException: failed
unchanged: none
while they wait: none
once they have ended: awaited in the script, cancelled in the script, forgotten in the script
destructed before the first item ran: 0
streamed: item 1 in the script, item 2 in the script, item 3 in the script
read, then changed: element in a worker, element in the script
read, then changed: string in a worker, string in the script
read, then changed: unset in a worker, unset in the script
read, then changed: inner object in a worker, inner object in the script
read, then changed: queue in a worker, queue in the script
read, then changed: heap in a worker, heap in the script
read, then changed: date in a worker, date in the script
read, then changed: far element in a worker, far element in the script
kept by the worker: writer in a worker
other classes: bag clone in a worker, bag in the script, sleeper clone in a worker, sleeper in a worker, sleeper in a worker, sleeper in the script, upload clone in a worker
