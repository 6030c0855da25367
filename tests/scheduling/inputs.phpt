--TEST--
A future that is given as an argument arrives as its result
--FILE--
<?php

use TaskPool\{Channel, Pool, Shared};

require __DIR__ . '/../support/helpers.inc';

class Parcel
{
    public static int $decoded = 0;

    public function __construct(public mixed $content)
    {
    }

    public function __wakeup()
    {
        self::$decoded++;
    }
}

$pool = new Pool(2);
$other = new Pool(1, backend: TaskPool\Backend::Processes);
$gate = new Channel(1);
$slow = $other->submit(fn () => new Parcel($gate->recv()));
$read = $pool->submit(fn () => ['read']);
$read->await();
$ended = $pool->submit(fn () => new Shared([str_repeat('x', 300_000)]));
wait_until($ended->isDone(...));

$done = new Channel(1);
$describe = fn ($a, $b, $c, $d, $e, $f) => [$a, $b->content, $c, strlen($d->get()[0]), $e(), $b === $f];
$joined = $pool->submit($describe, 1, $slow, $read, f: $slow, e: $pool->submit(fn () => fn () => 'closure'), d: $ended);
$pool->submit(fn (array $parts) => $done->send(json_encode($parts)), $joined);
var_dump($joined->isDone(), $joined->metrics());
$gate->send('slow');
// The graph advances while this thread waits for something else.
echo $done->recv(), "\n";
var_dump(Parcel::$decoded, $slow->await()->content);

echo json_encode($pool->broadcast(fn ($a, $b) => $a + $b, $other->submit('abs', -4), 1)), "\n";
$parts = array_map(fn ($n) => $pool->submit('abs', $n), range(1, 500));
var_dump($pool->submit(fn (...$parts) => array_sum($parts), ...$parts)->await());
show_thrown(fn () => $pool->submit('count', [$read]));

// Waiting tasks count towards the queue's size, and make room when they leave.
$bounded = new Pool(1, queueSize: 2);
for ($i = 0, $last = 0; $i < 100; $i++) {
    $last = $bounded->submit(fn (int $n) => $n + 1, $last);
}
var_dump($last->await());
?>
--EXPECTF--
bool(false)
NULL
[1,"slow",["read"],300000,"closure",true]
int(0)
string(4) "slow"
[5,5]
int(125250)
TaskPool\TransferError: $args[0][0] %s
int(100)
