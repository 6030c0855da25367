<?php

require_once __DIR__ . '/../support/helpers.inc';

/**
 * Runs each closure as a script of its own, and prints the outputs in order. They run at the same time, because
 * each has to stand still for a while before it is found to be in a deadlock.
 */
function run_as_scripts(array $scripts)
{
    global $argv;
    if (isset($argv[1])) {
        show_thrown($scripts[$argv[1]]);
        return;
    }
    $outputs = array_map(fn ($name) => popen(php_command($argv[0], $name) . ' 2>&1', 'r'), array_keys($scripts));
    foreach (array_combine(array_keys($scripts), $outputs) as $name => $output) {
        echo "-- $name\n", stream_get_contents($output);
        pclose($output);
    }
}

/** An actor whose calls are made by call_in(). */
function new_actor()
{
    return new TaskPool\Actor(fn () => fn (Closure $code) => $code());
}

function call_in(TaskPool\Actor $actor, Closure $code)
{
    return $actor->call('__invoke', $code);
}
