--TEST--
Task options and changing settings do not leak
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/harness.inc';

check_shape('options', function (Pool $pool) {
    $task = new Task(fn () => print('hello'), timeout: 600, label: 'greet', memoryLimit: 1 << 24, captureOutput: true);
    $future = $pool->submit($task);
    return [$future->await(), $future->output(), $future->metrics()];
});
check_shape('changing settings', function (Pool $pool, int $number) {
    ini_set('precision', (string) (10 + $number % 2));
    $pool->submit(fn () => ini_get('precision'))->await();
});
?>
--EXPECT--
options: steady
changing settings: steady
