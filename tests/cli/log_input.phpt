--TEST--
A log may have a BOM, CRLF, blank lines and cut-off lines; anything else is an error with its line
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/cli.inc';
enter_scratch_directory();

$good = log_line('a}', 1);
$logs = [
    "\u{feff}" . str_replace("\n", "\r\n\r\n", $good . $good) . strstr($good, '","outcome', true),
    $good . substr($good, 0, 30) . "\n" . $good,
    substr($good, 0, 30) . $good . '{' . substr($good, 0, 55) . $good . $good,
    "$good\n" . log_line('a', 2, ['version' => 2]),
    $good . "hello\n",
    $good . log_line('a', 2, ['wallTime' => '1']),
    $good . log_line('a', 2, ['outcome' => 'lost']),
    $good . str_repeat(' ', 2 << 20),
    "\n",
];
foreach ($logs as $log) {
    file_put_contents('log', $log);
    taskpool('report log');
}
taskpool('report missing');
?>
--EXPECTF--
count %s
    2 %s a}
stderr: taskpool: warning: log, line 5: the last line is cut off, and was left out
[0]
count %s
    2 %s a}
stderr: taskpool: warning: log, line 2: the line is cut off, and was left out
[0]
count %s
    3 %s a}
stderr: taskpool: warning: log, line 1: the line is cut off, and was left out with 2 more
[0]
stderr: taskpool: log, line 3: unknown format version 2: this taskpool reads version 1
[1]
stderr: taskpool: log, line 2: expected one JSON object
[1]
stderr: taskpool: log, line 2: "wallTime" must be a number of seconds, 0 or more
[1]
stderr: taskpool: log, line 2: "outcome" must be one of completed, failed, cancelled
[1]
stderr: taskpool: log, line 2: the line is past the limit of 1048576 bytes
[1]
stderr: taskpool: log holds no tasks
[1]
stderr: taskpool: cannot read 'missing': No such file or directory
[1]
