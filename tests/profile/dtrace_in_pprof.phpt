--TEST--
go tool pprof reads a converted profile: type, counts, label, mappings and addresses
--EXTENSIONS--
taskpool
--SKIPIF--
<?php require __DIR__ . '/needs_go.inc'; ?>
--FILE--
<?php
require __DIR__ . '/profile.inc';

$text = "Reads:\n libc`read+0xa\n app`V::operator+(int)+0x1f\n 3\n\n 0xbeef\n app`caf\xe9\n 4\n";
echo preg_replace('/ +$/m', '', go_pprof(TaskPool\Profile::fromDtrace(stream_of($text)), '-raw'));
?>
--EXPECTF--
%ASamples:
stacks/count
%w3: 1 2
%wheader:[Reads]
%w4: 3 4
Locations
%w1: 0xa M=1 read :0%s
%w2: 0x1f M=2 V::operator+(int) :0%s
%w3: 0xbeef M=3 0xbeef :0%s
%w4: 0x0 M=2 caf\xe9 :0%s
Mappings
1: %s libc  [FN]
2: %s app  [FN]
3: %s [FN]
