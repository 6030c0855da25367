--TEST--
taskpool report sums a log up by label, and keeps labels from the terminal
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/cli.inc';
enter_scratch_directory();

$log = '';
foreach (range(200, 1) as $i) {
    $log .= log_line('render', $i, ['wallTime' => $i / 1000, 'peakBytes' => 1024 * $i, 'retainedBytes' => 16]);
}
$log .= log_line('7', 201, ['outcome' => 'failed', 'gcRuns' => 2, 'gcTime' => 2e-5, 'retainedBytes' => -2048]);
$log .= log_line('7', 202, ['outcome' => 'cancelled', 'gcRuns' => 1, 'wallTime' => 0.002, 'items' => 50]);
$log .= log_line("é\e[2J\n\u{9b}\u{202e}", 203);
file_put_contents('log', $log);
taskpool('report log');
?>
--EXPECT--
count  items  failed  cancelled   median      p99     wall      CPU  GC runs  GC time     peak   retained  label
  200    200       0          0   101 ms   198 ms   20.1 s   100 ms        0      0 s  200 KiB   3.13 KiB  render
    2     51       1          1  1.50 ms  2.00 ms  3.00 ms  1.00 ms        3  20.0 us    100 B  -2.00 KiB  7
    1      1       0          0  1.00 ms  1.00 ms  1.00 ms   500 us        0      0 s    100 B        0 B  é\x1b[2J\x0a\xc2\x9b\xe2\x80\xae
[0]
