--TEST--
settle() yields an ended Future for each item, whatever became of the others
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/gate.inc';

$pool = new Pool(1);
$task = new Task(function ($item) {
    echo $item;
    return match ($item) {
        'throw' => throw new LogicException('thrown'),
        'exit' => exit(2),
        'resource' => STDIN,
        default => $item,
    };
}, captureOutput: true);
$items = ['a', 'throw', 'b', 'exit', 'c', 'resource', 'd'];
foreach ($pool->settle($task, array_combine($items, $items), batchSize: 4) as $key => $future) {
    echo $key, $future->isDone() ? ' printed ' : ' is not done ', $future->output(), ': ';
    show_thrown($future->await(...));
}
show_counts($pool);

foreach ($pool->settle('count', [[1], [STDIN], [1, 2]]) as $future) {
    show_thrown($future->await(...));
}
?>
--EXPECTF--
a printed a: nothing was thrown
throw printed throw: LogicException: thrown
b printed b: nothing was thrown
exit printed exit: TaskPool\WorkerError: %Sexit(2)%S
c printed c: nothing was thrown
resource printed resource: TaskPool\TransferError: $result cannot be transferred: it is a resource (stream). Return plain data %s [task: %s, item: %s]
d printed d: nothing was thrown
pending 0, running 0, completed 4, failed 3, cancelled 0
nothing was thrown
TaskPool\TransferError: $items[1][0] cannot be transferred: it is a resource (stream). Make it in the worker %s
nothing was thrown
