--TEST--
A task is stopped cleanly while dropping its own pool makes it wait
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

$pool = new TaskPool\Pool(1);
$events = new TaskPool\Channel();
$future = $pool->submit(function () use ($events) {
    $inner = new TaskPool\Pool(1);
    $inner->submit(function () use ($events) {
        $events->send('the inner task runs');
        while (true) {
            usleep(1000);
        }
    });
    // The wait comes in the middle of this assignment, after it has taken the call's result.
    $inner = str_repeat('x', random_int(100, 100));
    $events->send('the outer task went on');
});
echo $events->recv(), "\n";
usleep(20_000);
var_dump($future->cancel());
echo $pool->submit(fn () => 'the worker is free')->await(), "\n";
var_dump(count($events), $pool->stats()->restarts);
?>
--EXPECT--
the inner task runs
bool(true)
the worker is free
int(0)
int(0)
