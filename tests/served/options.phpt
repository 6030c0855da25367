--TEST--
Retries, priorities, metrics, callbacks and closing work through a connection
--FILE--
<?php

use TaskPool\{Pool, Shared, Task};

require __DIR__ . '/served.inc';

$server = new Server(1);
$pool = Pool::connect($server->address);
$flaky = fn ($path) => file_exists($path) ? 'second' : throw new LogicException((string) touch($path));
$task = new Task($flaky, retries: 1, retryOn: [LogicException::class], backoff: 0.001);
echo $pool->submit($task, "$server->folder/tried")->await(), ' ', $pool->stats()->retries, "\n";

$gate = $pool->submit('wait_for_file', "$server->folder/go");
$low = $pool->submit('hrtime', true);
$high = $pool->submit(new Task('hrtime', priority: 1), true);
wait_until(fn () => $pool->stats()->running === 1);
touch("$server->folder/go");
var_dump($high->await() < $low->await());

$loud = $pool->submit(new Task(fn () => print('said'), captureOutput: true));
$loud->onDone(fn () => print($loud->output() . ' ' . $loud->metrics()->worker . "\n"));
wait_until($pool->dispatch(...));
echo count($pool->submit(fn ($table) => $table, new Shared(range(1, 100000)))->await()->get()), "\n";
echo strlen($pool->submit('strrev', str_repeat('x', 20 << 20))->await()), "\n";
echo Pool::connect($server->address)->submit('abs', -3)->await(), "\n";

$endless = $pool->submit('sleep', 60);
$pool->close(0.01);
show_thrown($endless->await(...));
echo $server->stop(), "\n";
?>
--EXPECT--
second 1
bool(true)
said 0
100000
20971520
3
TaskPool\CancelledException: The task was cancelled [task: sleep]
status 0
