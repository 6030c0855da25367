--TEST--
A timeout holds in a frozen worker process that runs several tasks, and a slow neighbour is not taken for frozen
--FILE--
<?php

use TaskPool\Task;

require __DIR__ . '/../processes/processes.inc';

$pool = process_pool(concurrency: 2);
$futures = [
    $pool->submit('sleep', 60),
    $pool->submit(new Task(fn () => exec('kill -STOP ' . getmypid()) . sleep(60), timeout: 0.3)),
    $pool->submit(fn () => 'later'),
];

$busy = process_pool(concurrency: 2);
$futures[] = $busy->submit(new Task('sleep', timeout: 0.1), 60);
$futures[] = $busy->submit(fn () => exec('sleep 1.2; echo unharmed'));
echo implode(' ', array_map(outcome(...), $futures)), "\n";
?>
--EXPECT--
WorkerError TaskTimeoutException later TaskTimeoutException unharmed
