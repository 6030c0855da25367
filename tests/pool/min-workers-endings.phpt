--TEST--
No task is lost or left waiting while a pool with minWorkers has no worker, or one that is ending
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/../support/helpers.inc';

echo "-- a worker is in its teardown\n";
[$ending, $gate] = [new Channel(), new Channel()];
$teardown = fn () => isset($GLOBALS['slow']) && [$ending->send(true), $gate->recv()];
$pool = new Pool(2, teardown: $teardown, minWorkers: 0, idleTimeout: 0);
$pool->submit(fn () => $GLOBALS['slow'] = true);
$ending->recv();
var_dump($pool->broadcast('time'), $pool->submit('abs', -1)->await());
$gate->send(true);
$pool->reload(wait: true);
$pool->close();

echo "-- a backoff and an input outlast the workers of a closing pool\n";
$attempts = new Channel();
$pool = new Pool(2, minWorkers: 0, idleTimeout: 0);
$flaky = fn () => [$attempts->send(1), count($attempts) < 2 ? throw new DomainException() : 20][1];
$first = $pool->submit(new Task($flaky, retries: 1, retryOn: [DomainException::class], backoff: 0.08));
$second = $pool->submit(fn ($n) => $n + 1, $first);
$pool->close();
var_dump($second->await());

echo "-- a wait for a task that has no worker yet is no deadlock\n";
$channel = new Channel();
$pool = new Pool(2, minWorkers: 1);
$receiver = $pool->submit(fn () => $channel->recv());
$pool->submit(fn () => $channel->send('sent'));
$pool->close();
var_dump($receiver->await());

echo "-- vacant seats do not hide a deadlock\n";
$pool = new Pool(3, minWorkers: 0);
$receiver = $pool->submit(fn () => $channel->recv());
$pool->close();
show_thrown($receiver->await(...));

echo "-- a bootstrap that fails once, and one that always fails\n";
$channel->send('fault');
$pool = new Pool(3, bootstrap: fn () => count($channel) && throw new DomainException($channel->recv()), minWorkers: 0);
set_error_handler(fn () => true);
var_dump($pool->submit('abs', -2)->await());
$pool->close();
$pool = new Pool(3, bootstrap: fn () => throw new DomainException('broken'), minWorkers: 0, idleTimeout: 0);
show_thrown($pool->submit('time')->await(...));
$last = $pool->submit('time');
$pool->close();
show_thrown($last->await(...));
?>
--EXPECTF--
-- a worker is in its teardown
array(0) {
}
int(1)
-- a backoff and an input outlast the workers of a closing pool
int(21)
-- a wait for a task that has no worker yet is no deadlock
string(4) "sent"
-- vacant seats do not hide a deadlock
TaskPool\ClosedException: %s
-- a bootstrap that fails once, and one that always fails
int(2)
TaskPool\WorkerError: %sbroken%S
TaskPool\WorkerError: %sbroken%S
