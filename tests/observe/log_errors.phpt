--TEST--
A metrics log that cannot be opened stops the constructor, and one that cannot be written stops no task
--SKIPIF--
<?php
if (!file_exists('/dev/full')) {
    exit('skip needs /dev/full');
}
?>
--FILE--
<?php
require __DIR__ . '/observe.inc';

function log_to(string $path)
{
    ini_set('taskpool.metrics_log', $path);
    show_thrown(fn () => (new TaskPool\Pool(1))->submit('time')->await());
}

chdir($folder = temporary_folder());
mkdir('allowed');
exec('mkfifo unread');
array_map(log_to(...), ['missing/log', 'allowed', 'unread', "a\0b", '/dev/full']);
echo samples()['log_lines_lost_total'], " lost\n";
ini_set('open_basedir', "$folder/allowed" . PATH_SEPARATOR . dirname(__DIR__));
array_map(log_to(...), ['outside', 'allowed/log']);
passthru('ls . allowed');
?>
--EXPECTF--
Error: taskpool.metrics_log: "missing/log" cannot be opened: No such file or directory
Error: taskpool.metrics_log: "allowed" cannot be opened: Is a directory
Error: taskpool.metrics_log: "unread" cannot be opened: %s
Error: taskpool.metrics_log: "a" cannot be opened: its name holds a null byte
nothing was thrown
1 lost
Error: taskpool.metrics_log: "outside" cannot be opened: it is outside open_basedir
nothing was thrown
.:
allowed
unread

allowed:
log
