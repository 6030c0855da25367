--TEST--
A stop ends a system call even where the script handles SIGURG, whose handler is not called
--SKIPIF--
<?php

extension_loaded('pcntl') && extension_loaded('posix') || exit('skip needs pcntl and posix');
?>
--FILE--
<?php

use TaskPool\Channel;

require __DIR__ . '/stopping.inc';

$calls = 0;
pcntl_signal(SIGURG, function () use (&$calls) {
    $calls++;
});
cancel_each(['stream_select' => function (Channel $started) {
    uses_threads() || pcntl_signal(SIGURG, fn () => print("the worker's handler ran\n"));
    $pair = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
    $started->send(true);
    @stream_select($pair, $none, $none, null);
}]);
pcntl_signal_dispatch();
echo "$calls calls\n";
posix_kill(getmypid(), SIGURG);
wait_until(function () use (&$calls) {
    return pcntl_signal_dispatch() && $calls === 1;
});
echo "the script still gets its own\n";
?>
--EXPECT--
stream_select: CancelledException, next task ran
0 calls
the script still gets its own
