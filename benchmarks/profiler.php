<?php

/** Usage: profiler.php [PAIRS]. What sampling at 100 Hz costs a busy worker, in runs with and without it by turns. */

declare(strict_types=1);

use TaskPool\Pool;
use TaskPool\Profiler;

/** Mixes opcodes with calls of internal functions and methods, under a stack as deep as an application's. */
$work = function (int $depth) use (&$work): int {
    if ($depth) {
        return $work($depth - 1);
    }
    for ($sum = $i = 0, $queue = new SplQueue(); $i < 500000; $i++) {
        $queue->enqueue(md5("item $i"));
        $sum += ord($queue->dequeue()[0]);
    }
    return $sum;
};

$pool = new Pool(1);
$measure = function (bool $sampled) use ($pool, $work): TaskPool\Metrics {
    $profiler = $sampled ? Profiler::start($pool) : null;
    $future = $pool->submit($work, 40);
    $future->await();
    $profiler?->stop();
    return $future->metrics();
};

$measure(false);
$pairs = max(1, (int) ($argv[1] ?? 101));
$ratios = [];
for ($pair = 0; $pair < $pairs; $pair++) {
    // Each goes first half of the time, so that drift cancels out.
    $runs = [];
    foreach ($pair % 2 ? [0, 1] : [1, 0] as $sampled) {
        $runs[$sampled] = $measure((bool) $sampled);
    }
    foreach (['wallTime', 'cpuTime'] as $clock) {
        $ratios[$clock][] = $runs[1]->$clock / $runs[0]->$clock;
    }
}

printf("%s, %d pairs: a task at 100 Hz against the same with no profiler\n", $pool->stats()->backend->name, $pairs);
foreach ($ratios as $clock => $values) {
    sort($values);
    $quartile = fn (int $which): float => 100 * ($values[intdiv(($pairs - 1) * $which, 4)] - 1);
    printf("%-9s median %+.1f%%, quartiles %+.1f%% to %+.1f%%\n", $clock, $quartile(2), $quartile(1), $quartile(3));
}
