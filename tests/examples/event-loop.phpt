--TEST--
The event loop example runs on Revolt
--SKIPIF--
<?php

require __DIR__ . '/../support/needs-libraries.inc';
?>
--FILE--
<?php

require __DIR__ . '/../../examples/event-loop.php';
?>
--EXPECTF--
The loop is free while a fiber waits
168 primes below 1000
1229 primes below 10000
9592 primes below 100000
The task ran past its timeout and was stopped [task: %s, timeout: %s]
