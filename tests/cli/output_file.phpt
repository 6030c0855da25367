--TEST--
An output file is replaced whole or not at all, through links, and pipes are written to
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/cli.inc';
enter_scratch_directory();

file_put_contents('good', "a`f\n1\n");
file_put_contents('bad', "a`f\n1\na`f\n99999999999999999999\n");
file_put_contents('out', "old\n");
chmod('out', 0600);
symlink('out', 'link');
$reader = fopen('out', 'r');

taskpool('dtrace2pprof bad --output out');
readfile('out');
taskpool('dtrace2pprof good --format folded --output link');
clearstatcache();
printf("%s%s%o\n", file_get_contents('out'), fgets($reader), fileperms('out') & 0777);
var_dump(is_link('link'));

exec('mkfifo pipe');
taskpool('dtrace2pprof good --format folded --output pipe & timeout 30 cat pipe; wait $!');
taskpool('dtrace2pprof good --output missing/out');
taskpool('dtrace2pprof good --output .');
echo implode(' ', scandir('.')), "\n";
?>
--EXPECT--
stderr: taskpool: DTrace input, line 4: the count overflows: all counts together must stay below 2^63
[1]
old
[0]
a`f 1
old
600
bool(true)
a`f 1
[0]
stderr: taskpool: cannot write 'missing/out': no such directory
[1]
stderr: taskpool: cannot write '.': it is a directory
[1]
. .. bad good link out pipe
