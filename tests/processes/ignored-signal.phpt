--TEST--
A new worker leaves the script's signal handling as it is
--SKIPIF--
<?php

extension_loaded('pcntl') && is_file('/proc/self/status') || exit('skip needs pcntl and /proc');
?>
--INI--
zend.signal_check=0
--FILE--
<?php

$ignored = fn () => preg_replace('/.*SigIgn:\s*\w+(\w{4})\n.*/s', '$1', file_get_contents('/proc/self/status'));
pcntl_signal(SIGHUP, SIG_IGN);
$before = $ignored();
$pool = new TaskPool\Pool(1);
$pool->submit(fn () => 1)->await();
var_dump($ignored() === $before);
?>
--EXPECT--
bool(true)
