--TEST--
taskpool dtrace2pprof reads stdin or a file, and writes either format anywhere
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/cli.inc';
enter_scratch_directory();

file_put_contents('stacks', "Label:\na`f\na`main\n2\nLabel:\na`f\na`main\n5\n");
$expected = TaskPool\Profile::fromDtrace('stacks')->toPprof();
taskpool('dtrace2pprof < stacks');
taskpool('dtrace2pprof -output other.pb.gz stacks');
taskpool('dtrace2pprof --output=- - < stacks > piped.pb.gz');
foreach (['profile.pb.gz', 'other.pb.gz', 'piped.pb.gz'] as $file) {
    var_dump(file_get_contents($file) === $expected);
}
taskpool('dtrace2pprof stacks --format folded && cat profile.folded');
taskpool('dtrace2pprof stacks --format folded --snapshots last --output /dev/stdout');

file_put_contents('stacks', "a`cut", FILE_APPEND);
taskpool('dtrace2pprof stacks --format folded --output -');
?>
--EXPECT--
[0]
[0]
[0]
bool(true)
bool(true)
bool(true)
a`main;a`f 7
[0]
a`main;a`f 5
[0]
a`main;a`f 7
stderr: taskpool: warning: DTrace input, line 9: the last stack is cut off before its count, and was left out
[0]
