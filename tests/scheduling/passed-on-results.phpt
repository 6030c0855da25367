--TEST--
A result that is only passed on is freed once its dependents have it
--FILE--
<?php

use TaskPool\{Channel, Pool};

$pool = new Pool(1);
$gate = new Channel(1);
$last = $pool->submit(fn () => str_repeat('x', $gate->recv()));
$weak = WeakReference::create($last);
for ($i = 0; $i < 100; $i++) {
    $last = $pool->submit(static fn (string $text) => $text, $last);
}
// A dropped future lives on for its dependents, so one that can still be reached must keep its result.
$first = $weak->get();
$gate->send(100_000);
$pool->broadcast('time');
var_dump(TaskPool\memory()['results']->used < 1_000_000);
var_dump(strlen($first->await()), strlen($last->await()));
?>
--EXPECT--
bool(true)
int(100000)
int(100000)
