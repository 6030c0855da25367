<?php

require __DIR__ . '/../support/helpers.inc';

/** Keeps that many workers busy until the channel that it returns is closed. */
function occupy(TaskPool\Pool $pool, int $workers = 1)
{
    $gate = new TaskPool\Channel();
    $arrivals = new TaskPool\Channel();
    for ($i = 0; $i < $workers; $i++) {
        $pool->submit(function () use ($gate, $arrivals) {
            $arrivals->send(true);
            iterator_to_array($gate);
        });
        $arrivals->recv();
    }
    return $gate;
}

function show(mixed $value)
{
    echo json_encode($value), "\n";
}

function show_counts(TaskPool\Pool $pool)
{
    $stats = $pool->stats();
    echo "pending $stats->pending, running $stats->running, completed $stats->completed, ",
        "failed $stats->failed, cancelled $stats->cancelled\n";
}
