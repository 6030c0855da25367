--TEST--
A worker thread cannot take a signal's handler from the submitter
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!uses_threads() || !function_exists('pcntl_signal') || !function_exists('posix_kill')) {
    exit('skip needs threads, pcntl and posix');
}
?>
--FILE--
<?php

pcntl_signal(SIGUSR1, fn () => print("the submitter's handler\n"));
$pool = new TaskPool\Pool(1);
var_dump($pool->submit('pcntl_signal', SIGUSR1, SIG_DFL)->await());
$pool->close();
posix_kill(getmypid(), SIGUSR1);
pcntl_signal_dispatch();
?>
--EXPECTF--
Warning: pcntl_signal(): A worker thread cannot handle signals; use Backend::Processes in %s
bool(false)
the submitter's handler
