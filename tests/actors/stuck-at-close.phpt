--TEST--
A closing pool does not hang on a task that awaits an actor which can never answer
--FILE--
<?php

use TaskPool\{Actor, Channel, Pool};

require __DIR__ . '/../support/helpers.inc';

$channel = new Channel();
$actor = new Actor(fn () => fn (Closure $code) => $code());
$receive = fn () => $actor->call('__invoke', fn () => $channel->recv());

$pool = new Pool(2);
$one = $pool->submit(fn () => $receive()->await());
$any = $pool->submit(fn () => TaskPool\select([$receive(), $receive()]));
$pool->close();
show_thrown($one->await(...));
show_thrown($any->await(...));

echo "-- the actor goes on, and a slow call is no deadlock\n";
array_map($channel->send(...), [1, 2, 3]);
$pool = new Pool(1);
$slow = $pool->submit(fn () => $actor->call('__invoke', fn () => usleep(100_000) ?? 'slow')->await());
$pool->close();
var_dump($slow->await(), count($channel));
?>
--EXPECT--
TaskPool\ClosedException: The pool is ending, and the actor that this task awaits is itself in a wait that nobody is left to end
TaskPool\ClosedException: The pool is ending, and the actor that this task awaits is itself in a wait that nobody is left to end
-- the actor goes on, and a slow call is no deadlock
string(4) "slow"
int(0)
