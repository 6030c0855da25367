--TEST--
A short write costs the log that line alone, even if another pool writes the next
--SKIPIF--
<?php
if (!function_exists('posix_setrlimit')) {
    exit('skip needs posix');
}
?>
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/observe.inc';

ini_set('taskpool.metrics_log', $path = temporary_folder() . '/log');
$pools = [new Pool(1), new Pool(1)];
$run = fn (int $pool, string $label) => $pools[$pool]->submit(new Task('time', label: $label))->await(30);

$run(1, 'first');
foreach ([0, 1] as $next) {
    posix_setrlimit(POSIX_RLIMIT_FSIZE, strlen(file_get_contents($path)) + 40, POSIX_RLIMIT_INFINITY);
    $run(0, 'cut');
    posix_setrlimit(POSIX_RLIMIT_FSIZE, POSIX_RLIMIT_INFINITY, POSIX_RLIMIT_INFINITY);
    $run($next, "pool $next");
}
echo implode(', ', array_map(fn ($line) => json_decode($line)->label ?? 'stump', file($path))), "\n";
echo samples()['log_lines_lost_total'], " lost\n";
?>
--EXPECT--
first, stump, pool 0, stump, pool 1
2 lost
