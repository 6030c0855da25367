--TEST--
A stop ends the future at once while the worker is stuck in a native call
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/stopping.inc';

/** The shell takes no notice of the stop, and PHP goes back to waiting for it. */
function wait_for_shell(Channel $started, string $path)
{
    $shell = proc_open(['sh', '-c', 'while [ -e "$0" ]; do sleep 0.02; done', $path], [], $pipes);
    $started->send(true);
    proc_close($shell);
}

$path = temporary_folder() . '/hold';
$pool = new Pool(1);

touch($path);
$future = start($pool, 'wait_for_shell', $path);
usleep(10_000);
var_dump($future->cancel());
show_thrown(fn () => $future->await(0));
unlink($path);
echo outcome($pool->submit(fn () => 'next task ran')), "\n";

touch($path);
echo outcome($pool->submit(new Task('wait_for_shell', timeout: 0.05), new Channel(), $path)), "\n";
unlink($path);
echo outcome($pool->submit(fn () => 'next task ran')), "\n";

// A system call that a signal can end does not hold the worker at all.
cancel_each([
    'stream_select' => function (Channel $started) {
        $pair = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
        $started->send(true);
        @stream_select($pair, $none, $none, null);
    },
    'flock' => function (Channel $started) use ($path) {
        flock($held = fopen($path, 'c'), LOCK_EX);
        $started->send(true);
        flock(fopen($path, 'c'), LOCK_EX);
    },
]);
?>
--EXPECTF--
bool(true)
TaskPool\CancelledException: The task was cancelled [task: %s]
next task ran
TaskTimeoutException
next task ran
stream_select: CancelledException, next task ran
flock: CancelledException, next task ran
