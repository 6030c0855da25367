--TEST--
A connected pool is a Pool, and its clients share code, Shared values and Locals but no settings
--FILE--
<?php

use TaskPool\{Channel, Local, Pool, Shared, Task};

require __DIR__ . '/served.inc';

function triple(int $number)
{
    return 3 * $number;
}

final class Point
{
    public int $x = 7;
}

$server = new Server(1);
$pool = Pool::connect($server->address);
echo $pool->stats()->backend->name, ' ', $pool->submit(fn ($point) => triple($point->x), new Point())->await(), "\n";
echo array_sum($pool->map('triple', range(1, 1000))), ' ', $pool->reduce('triple', 'max', range(1, 99)), "\n";
echo implode(',', iterator_to_array($pool->stream('triple', new ArrayIterator([1, 2, 3])))), "\n";
$local = new Pool(1);
$chain = $pool->submit('triple', $pool->submit('triple', $local->submit('triple', $pool->submit('triple', 1))));
echo $chain->await(), ' ', $pool->submit(fn () => fn () => 'back')->await()(), "\n";
show_thrown($pool->submit('triple', $pool->submit(fn () => throw new LogicException('input')))->await(...));
show_thrown($pool->submit(new Task(fn () => sleep(30), timeout: 0.01, label: 'slow'))->await(...));
show_thrown(fn () => $pool->submit('is_object', new Channel()));
show_thrown(fn () => $pool->broadcast('time'));
$endless = $pool->submit('sleep', 60);
var_dump($endless->cancel());

$read = fn () => [ini_get('precision'), date_default_timezone_get(), getcwd(), error_reporting()];
$before = $pool->submit($read)->await();
$pool->submit(fn () => [ini_set("precision", "3"), date_default_timezone_set("Asia/Tokyo")]);
$pool->submit(fn () => [chdir('/'), error_reporting(1)]);
var_dump($pool->submit($read)->await() === $before);

foreach ([1, 2] as $request) {
    $other = Pool::connect($server->address);
    $table = new Shared(range(1, 5000));
    $make = fn () => new Local(fn () => new ArrayObject([count($table->get())]));
    $count = fn (Local $list) => [$list->get()->append(1), count($list->get())][1];
    [$first, $second] = [$make(), $make()];
    echo $other->submit($count, $second)->await(), $other->submit($count, $first)->await(), "\n";
    unset($first, $second);
}
// OPcache would take the call out of the closure if the function returned a constant.
$clash = $server->client('function triple() { return time(); } try { $pool->submit(fn () => triple())->await(); }
    catch (Error $error) { echo $error->getMessage(); }');
echo $clash->finish(), "\n";
echo $server->command('status')->finish(), "\n";
echo $server->stop(), "\n";
?>
--EXPECTF--
Remote 21
1501500 297
3,6,9
81 back
LogicException: input
TaskPool\TaskTimeoutException: The task ran past its timeout and was stopped [task: slow, timeout: 0.01 s]
TaskPool\TransferError: The task cannot be transferred: a TaskPool\Channel cannot cross between a served pool and its client
Error: broadcast() cannot be used on a connected pool, whose workers are the server's
bool(true)
bool(true)
22
33
The task cannot be transferred: function triple() is other code on the server: %s | status 0
build: %s | workers:   1 | clients:   2 | queued:    0 | %s | status 0
status 0
