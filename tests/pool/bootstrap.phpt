--TEST--
A bootstrap and a teardown run once in the life of each worker
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\WorkerError;

require __DIR__ . '/gate.inc';

class Life
{
    public static $story = [];
}

$ends = new Channel();
$pool = new Pool(
    2,
    bootstrap: fn () => Life::$story[] = 'bootstrap ' . TaskPool\worker_id(),
    teardown: fn () => $ends->send(Life::$story),
);
$pool->broadcast(fn () => Life::$story[] = 'task');
$pool->close();
$stories = [$ends->recv(0), $ends->recv(0)];
sort($stories);
show([$stories, count($ends)]);

$pool = new Pool(1, maxTasksPerWorker: 2, teardown: fn () => $ends->send(Life::$story));
foreach (range(1, 3) as $number) {
    $pool->submit(fn () => Life::$story[] = $number);
}
unset($pool);
show([$ends->recv(0), $ends->recv(0)]);

$file = temporary_folder() . '/bootstrap.php';
file_put_contents($file, '<?php $setting = "global"; const MADE = 1; function made() { return MADE; } class Made {}');
$task = fn () => [$GLOBALS['setting'], made(), class_exists('Made')];
show((new Pool(1, bootstrap: $file))->submit($task)->await());
require $file;
show((new Pool(1, bootstrap: $file))->submit($task)->await());

try {
    (new Pool(1, bootstrap: fn () => throw new LogicException('cause')))->submit('time')->await();
} catch (WorkerError $error) {
    echo $error->getPrevious()::class, "\n";
}
?>
--EXPECT--
[[["bootstrap 0","task"],["bootstrap 1","task"]],0]
[[1,2],[3]]
["global",1,true]
["global",1,true]
LogicException
