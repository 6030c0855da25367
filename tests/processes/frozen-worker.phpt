--TEST--
A timeout holds in a frozen worker process, which is then replaced; a slow start does not count as running time
--FILE--
<?php

use TaskPool\Task;

require __DIR__ . '/processes.inc';

$running = process_pool();
$idle = process_pool();
$pids = [$running->submit('getmypid')->await(30), $idle->submit('getmypid')->await(30)];
exec("kill -STOP $pids[1]");
$futures = [
    $running->submit(new Task(fn () => exec('kill -STOP ' . getmypid()) . sleep(60), timeout: 0.3)),
    $idle->submit(new Task('sleep', timeout: 0.01), 60),
];
$behind = [$running->submit('getmypid'), $idle->submit('getmypid')];

$slow = process_pool(bootstrap: fn () => usleep(900_000));
$patient = $slow->submit(new Task(fn () => 'ran', timeout: 0.4));

echo implode(' ', array_map(outcome(...), $futures)), "\n";
var_dump(array_map(is_int(...), array_map(outcome(...), $behind)) === [true, true]);
var_dump($behind[1]->await() !== $pids[1], $idle->stats()->failed);
echo outcome($patient), "\n";
?>
--EXPECT--
TaskTimeoutException TaskTimeoutException
bool(true)
bool(true)
int(1)
ran
