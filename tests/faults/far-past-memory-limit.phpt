--TEST--
A task that goes far past a memory limit in one step fails alone, and prints nothing
--FILE--
<?php

use TaskPool\{Pool, Task, WorkerError};

$steps = [
    'growing array' => function () {
        for ($list = [], $i = 0; $i < 5_000_000; $i++) {
            $list[] = $i;
        }
    },
    'one array' => fn () => count(array_fill(0, 4_000_000, 0)),
    'copied string' => function () {
        $text = str_repeat('x', 5 << 20);
        return strlen("$text$text$text$text$text$text$text$text$text$text");
    },
    'own hard limit' => function () {
        ini_set('memory_hard_limit_percent', '100');
        for ($list = []; true;) {
            $list[] = new stdClass();
        }
    },
];
$limited = new Pool(1, memoryLimit: 12 << 20);
$roomy = new Pool(1, memoryLimit: 512 << 20);
foreach ($steps as $name => $step) {
    foreach ([[$limited, $step], [$roomy, new Task($step, memoryLimit: 8 << 20)]] as [$pool, $task]) {
        try {
            $pool->submit($task)->await();
        } catch (WorkerError $error) {
            $named = preg_match('/Allowed memory size of 12582912|memory limit is 8388608/', $error->getMessage());
            echo "$name: ", $named ? 'names the limit' : $error->getMessage(), ', ';
        }
        echo $pool->submit(fn () => 'next ran')->await(), "\n";
    }
}
?>
--EXPECT--
growing array: names the limit, next ran
growing array: names the limit, next ran
one array: names the limit, next ran
one array: names the limit, next ran
copied string: names the limit, next ran
copied string: names the limit, next ran
own hard limit: names the limit, next ran
own hard limit: names the limit, next ran
