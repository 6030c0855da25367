--TEST--
A fatal error keeps the task's buffered output, and leaves later tasks their warnings
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../stopping/stopping.inc';

$pool = new Pool(1);
$future = $pool->submit(new Task(function () {
    echo 'plain, ';
    ob_start();
    echo 'outer, ';
    ob_start();
    echo 'inner';
    eval('function strlen() {}');
}, captureOutput: true));
echo outcome($future), ': ', $future->output(), "\n";
var_dump($pool->submit('error_reporting')->await() === error_reporting());
?>
--EXPECT--
WorkerError: plain, outer, inner
bool(true)
