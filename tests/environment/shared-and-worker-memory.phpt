--TEST--
Shared values that a worker has read count towards maxWorkerMemory once their last handle is gone, and not before
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Shared;

require __DIR__ . '/../support/helpers.inc';

const LIMIT = 8 << 20;

$length = fn (Shared $shared) => strlen($shared->get());
$pool = new Pool(1, maxWorkerMemory: LIMIT);
$large = new Shared(str_repeat('x', 2 * LIMIT));
for ($n = 0; $n < 5; $n++) {
    $pool->submit($length, $large)->await(30);
    $pool->submit('time')->await(30);
}
echo 'in use: ', $pool->stats()->restarts, " restarts\n";
unset($large);
$pool->submit('time')->await(30);
echo 'dropped: ', $pool->stats()->restarts, " restart\n";

$sources = [
    'passed in' => fn () => $pool->submit($length, new Shared(str_repeat('x', 1 << 20))),
    'made in the task' => fn () => $pool->submit(fn () => $length(new Shared(str_repeat('x', 1 << 20)))),
];
foreach ($sources as $name => $submit) {
    $pool->submit('time')->await(30);
    for ($most = 0, $n = 0; $n < 40; $n++) {
        $submit()->await(30);
        $most = max($most, TaskPool\memory()['shared']->live);
    }
    // A worker process has a copy of its own.
    echo "$name: ", $most < 3 * LIMIT ? 'bounded' : "$most bytes", "\n";
}

$before = $pool->stats()->restarts;
$lengths = $pool->map(fn () => $length(new Shared(str_repeat('x', 1 << 20))), range(1, 40), batchSize: 40);
var_dump(array_sum($lengths) >> 20, $pool->stats()->restarts - $before >= 4);
?>
--EXPECT--
in use: 0 restarts
dropped: 1 restart
passed in: bounded
made in the task: bounded
int(40)
bool(true)
