--TEST--
A failure anywhere in reduce() is thrown and cancels the rest, and a bad argument is named
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

use function TaskPool\worker_id;

require __DIR__ . '/gate.inc';

$pool = new Pool(2);
$add = fn ($a, $b) => $a + $b;
$items = range(0, 99);
$never = new Channel();
show_thrown(fn () => $pool->reduce(fn ($n) => $n < 42 ? $n : throw new DomainException("item $n"), $add, $items));
show_thrown(fn () => $pool->reduce(fn ($n) => $n ? $never->recv() : intdiv(1, $n), $add, $items));
$die = new Task(fn ($n) => $n === 42 ? exit(1) : $n, label: 'die');
show_thrown(fn () => $pool->reduce($die, $add, $items, batchSize: 10));
$fail = fn () => throw new DomainException(worker_id() === null ? 'in the submitter' : 'in a worker');
show_thrown(fn () => (new Pool(1))->reduce('abs', $fail, $items, batchSize: 10));
show_thrown(fn () => $pool->reduce('abs', $fail, $items, batchSize: 1));
show_thrown(fn () => $pool->reduce('abs', $add, (function () {
    yield from [1, 2];
    throw new DomainException('in the source');
})()));
show_thrown(fn () => $pool->reduce(new Task(fn () => STDIN, label: 'file'), fn ($a) => $a, [1]));
show($pool->reduce('abs', $add, $items));

echo "-- arguments\n";
show_thrown(fn () => $pool->reduce('abs', 'missing', $items));
show_thrown(fn () => $pool->reduce('abs', fn ($a, $b, $c) => 1, $items));
show_thrown(fn () => $pool->reduce('abs', $add, $items, batchSize: 0));
show_thrown(fn () => $pool->reduce('abs', function () use (&$items) {
}, $items));
$pool->close();
show_thrown(fn () => $pool->reduce('abs', $add, $items));
?>
--EXPECTF--
DomainException: item 42
DivisionByZeroError: Division by zero
TaskPool\WorkerError: exit(1) was called [task: die, item: 42]
DomainException: in a worker
DomainException: in the submitter
DomainException: in the source
TaskPool\TransferError: $result cannot be transferred: %s [task: file, item: 0]
4950
-- arguments
TypeError: TaskPool\Pool::reduce(): Argument #2 ($combine) must be a valid callback, %s
ValueError: TaskPool\Pool::reduce(): Argument #2 ($combine) is called with 2 arguments, but requires 3
ValueError: TaskPool\Pool::reduce(): Argument #5 ($batchSize) must be %s
TaskPool\TransferError: $combine cannot be transferred: it captures $items by reference%s
TaskPool\ClosedException: The pool is closed
