--TEST--
A pool made in a task ends with that task, or with its worker
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../stopping/stopping.inc';

function descend(int $depth)
{
    return $depth ? 1 + (new Pool(1))->submit('descend', $depth - 1)->await() : 0;
}

function guarded_spin(Channel $started, Channel $log)
{
    try {
        spin($started);
    } finally {
        $log->send('inner task stopped');
    }
}

$pool = new Pool(1);
$log = new Channel();
echo $pool->submit('descend', 3)->await(30), "\n";
echo $pool->submit(fn () => array_sum((new Pool(2))->map(fn ($n) => $n * $n, range(1, 10))))->await(30), "\n";

$endings = [
    'return' => fn () => 'returned',
    'exit' => fn () => exit(1),
];
foreach ($endings as $name => $end) {
    $future = $pool->submit(function () use ($log, $end) {
        $inner = new Pool(1);
        $inner->submit(fn () => usleep(5000) ?? $log->send('inner task finished'));
        return $end();
    });
    echo "$name: ", outcome($future), ', ', $log->recv(30), "\n";
}

$endings = ['throw' => fn () => throw new LogicException(), 'fatal' => fn () => eval('function strlen() {}')];
foreach ($endings as $name => $end) {
    $future = $pool->submit(function () use ($log, $end) {
        start($inner = new Pool(1), 'guarded_spin', $log);
        $end();
    });
    echo "$name: ", outcome($future), ', ', $log->recv(30), "\n";
}

cancel_each([
    'cancel in await' => function (Channel $started, Channel $log) {
        $inner = new Pool(1);
        $inner->submit('guarded_spin', $started, $log)->await();
    },
    'cancel in the drop' => fn ($started, $log) => (bool) (new Pool(1))->submit('guarded_spin', $started, $log),
]);

$pool->submit(function () use ($log) {
    $GLOBALS['kept'] = new Pool(1, teardown: fn () => $log->send('kept pool ended'));
})->await(30);
echo $pool->submit(fn () => $GLOBALS['kept']->submit(fn () => 'kept pool works')->await())->await(30), "\n";
$pool->close();
echo $log->recv(0), "\n";
?>
--EXPECT--
3
385
return: returned, inner task finished
exit: WorkerError, inner task finished
throw: LogicException, inner task stopped
fatal: WorkerError, inner task stopped
cancel in await: CancelledException, inner task stopped, next task ran
cancel in the drop: CancelledException, inner task stopped, next task ran
kept pool works
kept pool ended
