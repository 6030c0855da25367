--TEST--
Pool::cancel() and close($timeout) stop the running and the queued tasks; close() finishes them
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/stopping.inc';

$endings = [
    'cancel' => fn (Pool $pool) => $pool->cancel(),
    'close(0)' => fn (Pool $pool) => $pool->close(0),
    'close(0.01)' => fn (Pool $pool) => $pool->close(0.01),
];
foreach ($endings as $name => $end) {
    $pool = new Pool(2);
    $log = new Channel();
    $guarded = function (Channel $started, Closure $work) use ($log) {
        try {
            $started->send(true);
            $work();
        } finally {
            $log->send('finally');
        }
    };
    $futures = [start($pool, $guarded, spin(...)), start($pool, $guarded, fn () => sleep(1000))];
    $futures[] = $pool->submit(fn () => $log->send('queued task ran'));
    $end($pool);
    echo "$name: ", implode(' ', [...drain($log), ...array_map(outcome(...), $futures)]), "\n";
    $end($pool);
    echo json_encode([$pool->isClosed(), $pool->stats()->cancelled, $pool->stats()->running]), "\n";
}
show_thrown(fn () => $pool->submit('time'));
show_thrown(fn () => $pool->map('abs', [1]));

foreach ([null, 1000, INF] as $timeout) {
    $pool = new Pool(1);
    $futures = array_map(fn ($n) => $pool->submit(fn () => usleep(1000) ?? $n), [1, 2, 3]);
    $pool->close($timeout);
    echo implode(' ', array_map(fn ($future) => $future->await(0), $futures)), "\n";
}

foreach (['bootstrap', 'teardown'] as $hook) {
    $started = new Channel();
    $pool = new Pool(1, ...[$hook => fn () => spin($started)]);
    $hook === 'teardown' && [$pool->broadcast('time'), $pool->reload()];
    $started->recv(30);
    $future = $pool->submit('time');
    $pool->cancel();
    echo "endless $hook: ", outcome($future), "\n";
}
?>
--EXPECT--
cancel: finally finally CancelledException CancelledException CancelledException
[true,3,0]
close(0): finally finally CancelledException CancelledException CancelledException
[true,3,0]
close(0.01): finally finally CancelledException CancelledException CancelledException
[true,3,0]
TaskPool\ClosedException: The pool is closed
TaskPool\ClosedException: The pool is closed
1 2 3
1 2 3
1 2 3
endless bootstrap: CancelledException
endless teardown: CancelledException
