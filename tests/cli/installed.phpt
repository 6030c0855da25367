--TEST--
An installed taskpool runs without the extension, and says which commands need it
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/cli.inc';
enter_scratch_directory();

mkdir('bin');
mkdir('share/taskpool', recursive: true);
copy(TASKPOOL, 'bin/taskpool');
foreach (glob(dirname(TASKPOOL, 2) . '/lib/*.php') as $file) {
    copy($file, 'share/taskpool/' . basename($file));
}
file_put_contents('log', log_line('a', 1));

$bare = escapeshellarg(PHP_BINARY) . ' -n';
var_dump(shell_exec("$bare bin/taskpool --version") === 'taskpool ' . phpversion('taskpool') . "\n");
foreach (['report log', 'leaks log', 'profile log', 'dtrace2pprof log'] as $command) {
    taskpool($command, $bare, 'bin/taskpool');
}
?>
--EXPECTF--
bool(true)
count %s
%s a
[0]
stderr: taskpool: this command needs the taskpool extension, which %s
[1]
stderr: taskpool: this command needs the taskpool extension, which %s
[1]
stderr: taskpool: this command needs the taskpool extension, which %s
[1]
