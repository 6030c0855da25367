<?php

/**
 * Counts the submitter's instructions for a task and for an item of map(), which bound the speed with many cores.
 * The counts include the script's own loop. Needs valgrind and a thread-safe PHP.
 *
 *     scripts/php benchmarks/instructions.php
 */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

use TaskPool\Pool;

/** The submitter sleeps until the tasks have ended, because spinning would add instructions at random. */
function submit_tasks(int $count): void
{
    $pool = new Pool(1);
    $task = static fn () => null;
    for ($futures = [], $i = 0; $i < $count; $i++) {
        $futures[] = $pool->submit($task);
    }
    while ($pool->stats()->completed < $count) {
        usleep(20_000);
    }
    foreach ($futures as $future) {
        $future->await();
    }
}

function map_items(int $count): void
{
    (new Pool(1))->map(static fn (int $n): int => $n + 1, range(1, $count), batchSize: 10_000);
}

function instructions(string $work, int $count): int
{
    // The arguments before this script's name load the extension.
    $php = array_slice(explode("\0", (string) file_get_contents('/proc/self/cmdline')), 1, -1 - $_SERVER['argc']);
    $output = (string) tempnam(sys_get_temp_dir(), 'callgrind');
    $valgrind = ['valgrind', '-q', '--tool=callgrind', '--separate-threads=yes', "--callgrind-out-file=$output"];
    $process = proc_open([...$valgrind, PHP_BINARY, ...$php, __FILE__, $work, (string) $count], [], $pipes);
    $hasRun = $process !== false && proc_close($process) === 0;
    $counts = $hasRun ? (string) file_get_contents("$output-01") : '';
    array_map(unlink(...), glob("$output*") ?: []);
    return preg_match('/^summary: (\d+)/m', $counts, $total)
        ? (int) $total[1]
        : throw new \RuntimeException('valgrind counted nothing');
}

if ($argc > 1) {
    (__NAMESPACE__ . "\\$argv[1]")((int) $argv[2]);
    exit;
}
// Two sizes are compared, to leave out what it costs to start and end.
$works = ['A task' => ['submit_tasks', 20_000], 'An item of map()' => ['map_items', 200_000]];
foreach ($works as $title => [$work, $n]) {
    printf("%-18s %5.0f instructions\n", $title, (instructions($work, 2 * $n) - instructions($work, $n)) / $n);
}
