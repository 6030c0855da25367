<?php

require_once __DIR__ . '/helpers.inc';
require_once __DIR__ . '/../../bridges/vendor/autoload.php';

/** Runs each closure in a fiber of its own, and returns their results. */
function in_fibers(Closure ...$closures)
{
    $results = Amp\Future\await(array_map(Amp\async(...), $closures));
    ksort($results);
    return $results;
}

function show_json(mixed $value)
{
    echo json_encode($value), "\n";
}

TaskPool\set_waiter(new TaskPool\Revolt\Waiter());
