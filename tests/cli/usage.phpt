--TEST--
taskpool explains itself, and exits with 2 on wrong usage
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/cli.inc';
enter_scratch_directory();

taskpool('--version');
taskpool('--help');
taskpool('compare --help');
$wrong = ['', 'frobnicate', 'report', 'report a b', 'report --fast a', 'dtrace2pprof --output',
    'dtrace2pprof --format=svg', 'leaks --window 0 a', 'profile --period -1 a'];
array_map('taskpool', $wrong);
?>
--EXPECTF--
taskpool 0.1.0
[0]
Usage: taskpool COMMAND %a
  report %s
  compare %s
  leaks %s
  profile %s
  dtrace2pprof %a
[0]
Usage: taskpool compare %a
[0]
stderr: taskpool: no command given
stderr: Try 'taskpool --help'.
[2]
stderr: taskpool: unknown command 'frobnicate'
stderr: Try 'taskpool --help'.
[2]
stderr: taskpool: LOG is missing
stderr: Try 'taskpool report --help'.
[2]
stderr: taskpool: unexpected argument 'b'
stderr: Try 'taskpool report --help'.
[2]
stderr: taskpool: unknown option --fast
stderr: Try 'taskpool report --help'.
[2]
stderr: taskpool: --output needs a value
stderr: Try 'taskpool dtrace2pprof --help'.
[2]
stderr: taskpool: --format needs pprof or folded
stderr: Try 'taskpool dtrace2pprof --help'.
[2]
stderr: taskpool: --window needs a whole number, 1 or more
stderr: Try 'taskpool leaks --help'.
[2]
stderr: taskpool: --period needs a number above 0
stderr: Try 'taskpool profile --help'.
[2]
