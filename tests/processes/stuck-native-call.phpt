--TEST--
A worker process in a native call that never returns is ended by a cancel, a timeout or Pool::cancel()
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Task;

require __DIR__ . '/processes.inc';

function stuck(Channel $started)
{
    $started->send(true);
    hash_pbkdf2('sha256', 'a', 'b', 2_000_000_000);
}

$pool = process_pool(2);
$closing = process_pool();
$pool->broadcast('time');
$cancelled = start($pool, 'stuck');
$aborted = start($closing, 'stuck');
$timed = $pool->submit(new Task('stuck', timeout: 0.05), new Channel());
usleep(20_000);
$cancelled->cancel();
show_thrown(fn () => $cancelled->await(0));
echo outcome($timed), "\n";
$closing->cancel();
echo outcome($aborted), "\n";
echo implode(' ', $pool->broadcast(fn () => 'working')), "\n";
?>
--EXPECTF--
TaskPool\CancelledException: The task was cancelled [task: %s]
TaskTimeoutException
CancelledException
working working
