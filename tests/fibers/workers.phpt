--TEST--
Tasks may run an event loop, with or without a waiter, and a stop there harms no later task
--SKIPIF--
<?php

require __DIR__ . '/../support/needs-libraries.inc';
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../support/revolt.inc';

$later = function () {
    Amp\delay(0.001);
    return "a later task works\n";
};
foreach ([null, fn () => TaskPool\set_waiter(new TaskPool\Revolt\Waiter())] as $bootstrap) {
    $pool = new Pool(1, bootstrap: $bootstrap);
    $stopped = [
        fn () => Amp\delay(600),
        fn () => Amp\async(fn () => (new Channel())->recv())->await(),
        function () {
            while (true) {
                Amp\delay(0);
            }
        },
    ];
    foreach ($stopped as $task) {
        echo $pool->submit($later)->await();
        show_thrown(fn () => $pool->submit(new Task($task, timeout: 0.03))->await());
    }
    echo $pool->submit($later)->await();
}

echo "-- a task's fibers wait on channels\n";
[$in, $out] = [new Channel(0), new Channel(0)];
$future = $pool->submit(fn () => in_fibers(
    fn () => $in->recv(),
    fn () => $in->recv(),
    fn () => $out->send('both wait'),
));
echo $out->recv(), "\n";
$in->send(1);
$in->send(2);
echo array_sum($future->await()), "\n";

echo "-- closing finds a wait that nobody can serve\n";
$future = $pool->submit(fn () => $in->recv());
$pool->close();
show_thrown($future->await(...));
?>
--EXPECTF--
a later task works
TaskPool\TaskTimeoutException: %s
a later task works
TaskPool\TaskTimeoutException: %s
a later task works
TaskPool\TaskTimeoutException: %s
a later task works
a later task works
TaskPool\TaskTimeoutException: %s
a later task works
TaskPool\TaskTimeoutException: %s
a later task works
TaskPool\TaskTimeoutException: %s
a later task works
-- a task's fibers wait on channels
both wait
3
-- closing finds a wait that nobody can serve
TaskPool\ClosedException: The pool is ending, and nobody is left to serve the channel
