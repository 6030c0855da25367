--TEST--
A Task's timeout counts running time only, and goes by item in a map
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/stopping.inc';

$pool = new Pool(1);
$tasks = ['loop' => fn () => spin(), 'sleep' => fn () => sleep(1000), 'recv' => fn () => (new Channel())->recv()];
foreach ($tasks as $name => $task) {
    echo "$name: ", outcome($pool->submit(new Task($task, timeout: 0.005))), "\n";
}
show_thrown(fn () => $pool->submit(new Task('spin', timeout: 1e-12))->await(30));
echo json_encode([$pool->submit(new Task('abs', timeout: INF), -1)->await(), $pool->stats()->failed]), "\n";

$nap = new Task(fn (int $milliseconds) => usleep($milliseconds * 1000) ?? $milliseconds, timeout: 0.5);
$others = new Pool(1);
$slow = $others->submit('usleep', 550_000);
$patient = $others->submit($nap, 0);
$settling = new Pool(1);
$settled = $settling->settle($nap, [1, 1_000_000, 2], batchSize: 3);
echo 'a batch that is longer than the timeout: ', array_sum($pool->map($nap, array_fill(0, 55, 10), 55)), "\n";
echo 'queued for longer than the timeout: ', outcome($patient), "\n";
echo implode(' ', array_map(outcome(...), iterator_to_array($settled))), "\n";
show_thrown(fn () => $pool->map(new Task('sleep', timeout: 0.005), [1000, 1000]));
echo $pool->stats()->restarts, "\n";
?>
--EXPECTF--
loop: TaskTimeoutException
sleep: TaskTimeoutException
recv: TaskTimeoutException
TaskPool\TaskTimeoutException: The task ran past its timeout and was stopped [task: %s, timeout: %s]
[1,4]
a batch that is longer than the timeout: 550
queued for longer than the timeout: 0
1 TaskTimeoutException 2
TaskPool\TaskTimeoutException: The task ran past its timeout and was stopped [task: %s, timeout: %s]
0
