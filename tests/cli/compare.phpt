--TEST--
taskpool compare pairs tasks in submit order, across pools and runs
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/cli.inc';
enter_scratch_directory();

$job = fn (int $pool, int $sequence, float $time) => log_line('job', $sequence, ['pool' => $pool, 'wallTime' => $time]);
// Two runs under one pid. B has the same tasks in another order of ending, and its third is slower.
file_put_contents('a', [
    $job(1, 1, 0.01), $job(1, 300, 0.02), $job(2, 1, 0.03), $job(1, 1, 0.04),
    log_line('cache', 2), log_line("gone\e", 3),
]);
file_put_contents('b', [
    $job(2, 1, 0.09), $job(1, 300, 0.02), $job(1, 1, 0.01), $job(1, 1, 0.04),
    log_line('cache', 2, ['retainedBytes' => 16, 'peakBytes' => 50, 'outcome' => 'failed']),
]);
taskpool('compare a b');
taskpool('compare a a --threshold 5');
?>
--EXPECT--
Pairs of tasks: 5

Means that changed by 10% or more:
verdict        measure        A        B  change  grew in  label
 bigger  retainedBytes      0 B     16 B     new   1 of 1  cache
 slower       wallTime  25.0 ms  40.0 ms    +60%   1 of 4  job
smaller      peakBytes    100 B     50 B    -50%   0 of 1  cache

Single tasks that grew most:
verdict   measure        A        B  change  task  label
 slower  wallTime  30.0 ms  90.0 ms   +200%    #3  job

Tasks that differ:
1 completed in only one of the runs: cache
1 unpaired (1 in A, 0 in B): gone\x1b
[0]
Pairs of tasks: 6

No label's mean changed by 5% or more.
[0]
