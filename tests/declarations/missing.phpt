--TEST--
A missing name is an Error, which says why if eval() declared it
--FILE--
<?php

require __DIR__ . '/files.inc';

show_thrown(fn () => in_worker(fn () => nowhere()));
show_thrown(fn () => in_worker(fn () => new Nowhere()));
show_thrown(fn () => in_worker(fn () => NOWHERE));

eval('function evaluated($a) { return 1; } class Evaluated {} const EVALUATED = "constants go by value";');
show_thrown(fn () => in_worker(eval('return fn () => evaluated(strlen(PHP_OS));')));
show_thrown(fn () => in_worker('evaluated', 1));
show_thrown(fn () => in_worker(fn () => new Evaluated()));
show_thrown(fn () => in_worker('is_object', new Evaluated()));
show_thrown(fn () => in_worker('is_object', eval('return new class {};')));
echo in_worker(fn () => EVALUATED), "\n";

$task = require write_code('caller.php', 'function caller() { return evaluated(1); } return fn () => evaluated(1);');
show_thrown(fn () => in_worker('caller'));
show_thrown(fn () => in_worker($task));

define('STREAM', STDIN);
show_thrown(fn () => in_worker(fn () => STREAM));
echo the_pool()->stats()->restarts, " restarts\n";
?>
--EXPECTF--
Error: Call to undefined function nowhere()
Error: Class "Nowhere" not found
Error: Undefined constant "NOWHERE"
Error: Call to undefined function evaluated(): it was declared by eval()%s
%sevaluated%sit was declared by eval()%s
Error: Class "Evaluated" not found: it was declared by eval()%s
TaskPool\TransferError: %sit was declared by eval()%s
TaskPool\TransferError: %sit was declared by eval()%s
constants go by value
Error: Call to undefined function evaluated(): it was declared by eval()%s
Error: Call to undefined function evaluated(): it was declared by eval()%s
Error: Undefined constant "STREAM": %sit is a resource (stream). Make it in the worker %s
0 restarts
