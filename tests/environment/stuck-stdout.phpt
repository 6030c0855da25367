--TEST--
A full stdout holds up neither timeouts nor stderr, and a closed one ends the task that prints, as it ends a script
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../stopping/stopping.inc';

function say(string $line)
{
    fwrite(STDERR, "$line\n");
}

if (!isset($argv[1])) {
    foreach (['full', 'closed'] as $state) {
        $child = proc_open(php_command(__FILE__, $state), [['pipe', 'r'], ['pipe', 'w'], ['pipe', 'w']], $pipes);
        // The first byte shows that the long write has begun.
        $state === 'full' ? fread($pipes[1], 1) : fclose($pipes[1]);
        fclose($pipes[0]);
        echo stream_get_contents($pipes[2]);
        proc_close($child);
    }
} elseif ($argv[1] === 'full') {
    $pool = new Pool(2);
    $writer = $pool->submit(fn () => print(str_repeat('x', 4 << 20)));
    fgets(STDIN);
    say(outcome($pool->submit(new Task(fn () => print('behind it'), timeout: 0.05))));
    say(outcome($pool->submit(fn () => say('stderr works') ?? 'the worker is free again')));
    $pool->cancel();
    say(outcome($writer));
} else {
    fgets(STDIN);
    $pool = new Pool(1);
    try {
        $pool->submit(function () {
            while (true) {
                echo "more\n";
            }
        })->await(30);
    } catch (TaskPool\WorkerError $error) {
        say($error->getMessage());
    }
    $captured = $pool->submit(new Task(fn () => print('captured output works'), captureOutput: true));
    say(outcome($captured) . ' ' . $captured->output());
    say(outcome($pool->submit(fn () => json_encode([@fwrite(STDOUT, 'x'), error_get_last()['message']]))));
    say(outcome($pool->submit(function () {
        ignore_user_abort(true);
        echo "lost\n";
        return 'aborted: ' . connection_aborted();
    })));
}
?>
--EXPECTF--
TaskTimeoutException
stderr works
the worker is free again
CancelledException
Output could not be written to stdout: Broken pipe%s
1 captured output works
[false,"fwrite(): Write of 1 bytes failed with errno=32 Broken pipe"]
aborted: 1
