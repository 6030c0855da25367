--TEST--
A failure that nobody awaited warns once; results, cancellations and awaited failures do not
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../stopping/stopping.inc';

function fail(string $message)
{
    throw new DomainException($message);
}

set_error_handler(function (int $level, string $message) {
    echo $level === E_USER_WARNING ? '  warning' : '  other', ": $message\n";
});
$cases = [
    'dropped while queued' => fn (Pool $pool) => $pool->submit('fail', 'early') && null,
    'dropped after its end' => fn (Pool $pool) => TaskPool\select([$pool->submit('fail', 'late')]),
    'outlives its pool' => fn (Pool $pool) => $pool->submit('fail', 'kept'),
    'exit' => fn (Pool $pool) => $pool->submit(new Task(fn () => exit(3), label: 'quitter')),
    'timeout' => fn (Pool $pool) => $pool->submit(new Task('sleep', timeout: 0.001), 1000),
    'awaited' => fn (Pool $pool) => outcome($pool->submit('fail', 'heard')),
    'cancelled' => fn (Pool $pool) => start($pool, 'spin')->cancel(),
    'result' => fn (Pool $pool) => $pool->submit('time'),
    'map' => fn (Pool $pool) => show_thrown(fn () => $pool->map('fail', ['item', 'item', 'item'], 1)),
];
foreach ($cases as $name => $case) {
    echo "$name\n";
    $pool = new Pool(1);
    $kept = $case($pool);
    $pool->close();
    unset($pool, $kept);
}

echo "a handler that throws\n";
$pool = new Pool(1);
set_error_handler(fn (int $level, string $message) => throw new ErrorException($message));
show_thrown(function () use ($pool) {
    $pool->submit('fail', 'converted');
    $pool->close();
});
restore_error_handler();

echo "the end of the script\n";
$pool = new Pool(1);
$pool->submit(fn () => (new Channel())->recv(0.01));
?>
--EXPECTF--
dropped while queued
  warning: A task that nobody awaited (fail) failed: DomainException: early in %s
dropped after its end
  warning: A task that nobody awaited (fail) failed: DomainException: late in %s
outlives its pool
  warning: A task that nobody awaited (fail) failed: DomainException: kept in %s
exit
  warning: A task that nobody awaited (quitter) failed: exit(3) was called
timeout
  warning: A task that nobody awaited (sleep) failed: it ran past its timeout
awaited
cancelled
result
map
DomainException: item
a handler that throws
ErrorException: A task that nobody awaited (fail) failed: DomainException: converted in %s
the end of the script
  warning: A task that nobody awaited (%s) failed: TaskPool\TimeoutException: The wait timed out in %s
