--TEST--
A task that will not finish cleaning up is stopped all the same
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/stopping.inc';

function hydra(?Channel $started = null)
{
    try {
        $started?->send(true);
        sleep(1000);
    } finally {
        hydra();
    }
}

$in_finally = fn (Closure $resist) => function (Channel $started) use ($resist) {
    try {
        spin($started);
    } finally {
        $resist();
    }
};
$tasks = [
    'loops in finally' => $in_finally(spin(...)),
    'sleeps in finally' => $in_finally(fn () => sleep(1000)),
    'receives in finally' => $in_finally(fn () => (new Channel())->recv()),
    'loops in a destructor' => fn (Channel $started) => [new OnDestruct(spin(...)), spin($started)],
    'a new finally each time' => hydra(...),
    // Silenced, since PHP 8.6 deprecates a return in finally.
    'swallows every stop' => @eval('return function ($started) {
        while (true) {
            (function () use ($started) {
                try {
                    $started->send(true);
                    sleep(1000);
                } finally {
                    return;
                }
            })();
        }
    };'),
];

// All at once, since each takes its time.
$pool = new Pool(count($tasks));
$futures = array_map(fn ($task) => start($pool, $task), $tasks);
foreach ($futures as $name => $future) {
    $future->cancel();
    echo "$name: ", outcome($future), "\n";
}
echo implode(' ', $pool->broadcast('TaskPool\worker_id')), "\n";
?>
--EXPECT--
loops in finally: CancelledException
sleeps in finally: CancelledException
receives in finally: CancelledException
loops in a destructor: CancelledException
a new finally each time: CancelledException
swallows every stop: CancelledException
0 1 2 3 4 5
