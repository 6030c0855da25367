--TEST--
Profile::fromDtrace() reads a path or a stream, from where it stands
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/profile.inc';

use TaskPool\Profile;

$text = "junk\nLabel:\n  libc`read+0xa\n  app`V::operator+\n  3\n\n  unix`trap\n\n  0x10\n  4\n";
$file = tmpfile();
fwrite($file, $text);
echo Profile::fromDtrace(stream_get_meta_data($file)['uri'])->toFolded();

$stream = stream_of("a`skipped\n1\na`f\n2");
fgets($stream);
fgets($stream);
echo Profile::fromDtrace($stream)->toFolded();
var_dump(is_resource($stream));

$snapshots = str_repeat("a`f\n1\n", 100000) . "a`f\n7\n";
echo Profile::fromDtrace(stream_of($snapshots))->toFolded();
echo Profile::fromDtrace(stream_of($snapshots), lastSnapshot: true)->toFolded();
?>
--EXPECT--
app`V::operator+;libc`read 3
0x10;unix`trap 4
a`f 2
bool(true)
a`f 100007
a`f 7
