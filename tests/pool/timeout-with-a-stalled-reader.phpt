--TEST--
A task that prints to a pipe which nobody reads can be timed out
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

$script = <<<'PHP'
    $pool = new TaskPool\Pool(1);
    try {
        $pool->submit(new TaskPool\Task(function () {
            while (true) {
                echo str_repeat('x', 65536);
            }
        }, timeout: 0.1))->await();
    } catch (TaskPool\TaskTimeoutException) {
        $pool->close();
        fwrite(STDERR, "timed out and closed\n");
    }
    PHP;
$process = proc_open(php_command('-r', $script), [1 => ['pipe', 'w'], 2 => ['pipe', 'w']], $pipes);
echo stream_get_contents($pipes[2]);
proc_close($process);
?>
--EXPECT--
timed out and closed
