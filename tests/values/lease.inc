<?php

use TaskPool\Channel;

require __DIR__ . '/../support/helpers.inc';

/** Reports where each of its copies destructs. */
trait Reports
{
    public array $notes = [];
    public mixed $part = null;

    public function __construct(public Channel $log, public string $name, mixed $part = null)
    {
        $this->part = $part;
    }

    public function __destruct()
    {
        $this->log->send($this->name . (TaskPool\worker_id() === null ? ' in the script' : ' in a worker'));
    }
}

class Lease
{
    use Reports;
}

/** Prints the destructions since the last call, sorted. */
function show_log(string $title, Channel $log)
{
    for ($lines = []; count($log);) {
        $lines[] = $log->recv();
    }
    sort($lines);
    echo "$title: ", implode(', ', $lines) ?: 'none', "\n";
}
