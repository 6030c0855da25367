--TEST--
An actor's wait for a call that can never run is an Error
--FILE--
<?php

use TaskPool\{Actor, Backend};

require __DIR__ . '/../support/helpers.inc';

class Counter
{
    private array $seen = [];

    public function add($value)
    {
        return array_push($this->seen, $value);
    }

    public function seen()
    {
        return $this->seen;
    }

    public function run(Closure $code, ...$arguments)
    {
        return $code(...$arguments);
    }
}

foreach ([Backend::Auto, Backend::Processes] as $backend) {
    [$a, $b, $c] = array_map(fn () => new Actor(fn () => new Counter(), $backend), [1, 2, 3]);
    $waits = [
        fn () => $a->call('add', 1)->await(),
        fn () => $a->call('add', 2)->await(30.0),
        fn () => TaskPool\await_all([$b->call('seen'), $a->call('add', 3)]),
        fn () => TaskPool\select([$a->call('add', 4)]),
        fn () => TaskPool\select([$a->call('seen'), $a->call('seen')]),
        fn () => iterator_to_array(TaskPool\as_completed([$a->call('seen'), $b->call('seen'), $a->call('seen')])),
        fn () => $b->call('run', fn () => $c->call('run', fn () => $a->call('add', 5)->await())->await())->await(),
    ];
    foreach ($waits as $wait) {
        show_thrown($a->call('run', $wait)->await(...));
    }
    $a->call('run', fn () => $b->call('run', fn () => (bool) $a->call('add', 6))->await())->await();
    echo json_encode($b->call('run', fn () => $a->call('seen')->await())->await()), "\n";
}
?>
--EXPECTF--
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: this actor awaits a call to an actor that is waiting for this one
[1,2,3,4,5,6]
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: an actor cannot await a call to itself, since it takes one call at a time
Error: Deadlock: this actor awaits a call to an actor that is waiting for this one
[1,2,3,4,5,6]
