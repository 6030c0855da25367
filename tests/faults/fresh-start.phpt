--TEST--
A worker that starts afresh keeps neither its response code nor the signals that it had blocked
--SKIPIF--
<?php

echo function_exists('pcntl_sigprocmask') && function_exists('posix_kill') ? '' : 'skip needs pcntl and posix';
?>
--FILE--
<?php

use TaskPool\Backend;
use TaskPool\Pool;

require __DIR__ . '/../stopping/stopping.inc';

function worker_state()
{
    pcntl_sigprocmask(SIG_UNBLOCK, [SIGFPE], $blocked);
    return [http_response_code(), $blocked];
}

$pool = new Pool(1);
$fresh = $pool->submit('worker_state')->await();
$pool->submit(fn () => [http_response_code(404), pcntl_sigprocmask(SIG_BLOCK, [SIGURG])])->await();
$changed = $pool->submit('worker_state')->await();
var_dump($changed[0], $changed[1] === $fresh[1]);
$pool->reload();
var_dump($pool->submit('worker_state')->await() === $fresh);

echo "-- pcntl blocks all signals while a handler runs\n";
$pool = new Pool(1, backend: Backend::Processes);
$fresh = $pool->submit('worker_state')->await();
echo outcome($pool->submit(function () {
    pcntl_signal(SIGUSR1, fn () => eval('function strlen() {}'));
    posix_kill(getmypid(), SIGUSR1);
    pcntl_signal_dispatch();
})), "\n";
var_dump($pool->submit('worker_state')->await() === $fresh);
?>
--EXPECT--
int(404)
bool(false)
bool(true)
-- pcntl blocks all signals while a handler runs
WorkerError
bool(true)
