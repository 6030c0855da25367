<?php

use TaskPool\Backend;
use TaskPool\Pool;

require_once __DIR__ . '/../stopping/stopping.inc';
require_once __DIR__ . '/../endings/child.inc';

function process_pool(int $workers = 1, mixed ...$options)
{
    return new Pool($workers, ...$options, backend: Backend::Processes);
}

/** A zombie has ended too: whoever inherits an orphan may be slow to reap it. */
function has_ended(int $pid)
{
    return !preg_match('/^State:\s+[^ZX\s]/m', (string) @file_get_contents("/proc/$pid/status"));
}

/** What a process has open, as /proc names it, by descriptor. */
function open_files(int $pid)
{
    foreach (glob("/proc/$pid/fd/*") as $link) {
        $files[basename($link)] = @readlink($link);
    }
    return array_filter($files);
}
