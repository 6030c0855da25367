--TEST--
The event loop example runs on Amp, whose loop sleeps until a task ends
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_file('/usr/share/php/Amp/autoload.php')) {
    exit('skip needs the package php-amphp-amp');
}
?>
--ENV--
ASAN_OPTIONS=detect_leaks=0
--INI--
include_path=/usr/share/php
error_reporting=E_ALL & ~E_DEPRECATED
--FILE--
<?php

// Leak detection is off because Amp's driver is a PHP cycle that is alive at the end.
require_once 'Amp/autoload.php';
require_once 'Amp/Internal/functions.php';

final class CountingDriver extends Amp\Loop\NativeDriver
{
    public int $turns = 0;

    protected function dispatch(bool $blocking)
    {
        $this->turns++;
        parent::dispatch($blocking);
    }
}

Amp\Loop::set($driver = new CountingDriver());
require __DIR__ . '/../../examples/event-loop.php';

// Four tasks end. A loop that polled would go round all through the last one's timeout.
var_dump($driver->turns > 0, $driver->turns <= 2 * 4 + 2);
?>
--EXPECTF--
The loop is free while the workers count
168 primes below 1000
1229 primes below 10000
9592 primes below 100000
The task ran past its timeout and was stopped [task: %s, timeout: %s]
bool(true)
bool(true)
