--TEST--
Slow items that follow many quick ones are spread over the workers
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/gate.inc';

$pool = new Pool(2);
$met = [new Channel(), new Channel()];

/* Each of the last items is slow until both workers have met one. */
$workers = $pool->map(function ($item) use ($met) {
    if ($item >= 5000) {
        $met[TaskPool\worker_id()]->close();
        $met[1 - TaskPool\worker_id()]->isClosed() || usleep(50_000);
    }
    return TaskPool\worker_id();
}, range(0, 5099));
show(count(array_unique(array_slice($workers, 5000))));
?>
--EXPECT--
2
