--TEST--
Output, exceptions, contexts, times and memory belong to their own task
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../support/helpers.inc';

$next = 0;
$pool = new Pool(
    1,
    concurrency: 4,
    context: function () use (&$next) {
        return $next++;
    },
    around: fn (Closure $task, int $context) => $task() . " in $context",
);
$talk = new Task(function (string $name) {
    echo "$name:";
    ob_start(fn (string $text) => strtoupper($text));
    for ($i = 0; $i < 3; $i++) {
        echo $name;
        usleep(1000);
    }
    return $name === 'b' ? throw new LogicException('b failed') : $name;
}, captureOutput: true);
foreach (array_map(fn (string $name) => $pool->submit($talk, $name), ['a', 'b', 'c']) as $future) {
    try {
        echo $future->await();
    } catch (LogicException $error) {
        echo $error->getMessage();
    }
    echo ', ', $future->output(), "\n";
}

$gate = new Channel();
$waiting = $pool->submit(fn () => $gate->recv());
$busy = $pool->submit(function () use ($gate) {
    $GLOBALS['kept'] = str_repeat('x', 8 << 20);
    for ($i = 0; $i < 30; $i++) {
        md5($GLOBALS['kept'][0] . str_repeat('y', 1 << 20));
    }
    $gate->send(1);
});
TaskPool\await_all([$waiting, $busy]);
var_dump($waiting->metrics()->cpuTime < $busy->metrics()->cpuTime / 2);
var_dump($waiting->metrics()->waitTime > $busy->metrics()->cpuTime / 2);
var_dump($waiting->metrics()->peakBytes < 1 << 20);
?>
--EXPECT--
a in 0, a:AAA
b failed, b:BBB
c in 2, c:CCC
bool(true)
bool(true)
bool(true)
