--TEST--
await_all() throws as soon as a signal handler cancels any of its futures
--SKIPIF--
<?php

echo function_exists('pcntl_signal') && function_exists('posix_kill') ? '' : 'skip needs pcntl and posix';
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/gate.inc';

pcntl_signal(SIGUSR1, fn () => $GLOBALS['queued']->cancel());
$pool = new Pool(1);
$gate = new Channel();
$script = getmypid();
$blocked = $pool->submit(function () use ($gate, $script) {
    $gate->recv();
    usleep(100_000);
    posix_kill($script, SIGUSR1);
    $gate->recv();
});
$queued = $pool->submit('time');
$gate->send(true);
show_thrown(fn () => TaskPool\await_all([$blocked, $queued], 20));
var_dump($blocked->isDone());
$gate->send(true);
?>
--EXPECTF--
TaskPool\CancelledException: %s
bool(false)
