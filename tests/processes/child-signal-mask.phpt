--TEST--
A program that a task starts has no signals blocked, and the worker keeps its own mask
--SKIPIF--
<?php

is_file('/proc/thread-self/status') || exit('skip needs /proc');
?>
--FILE--
<?php

echo implode("\n", (new TaskPool\Pool(1))->submit(function () {
    $mask = fn () => preg_replace('/.*SigBlk:\s*(\w+).*/s', '$1', file_get_contents('/proc/thread-self/status'));
    $before = $mask();
    $command = 'exec grep SigBlk /proc/self/status';
    $printed = function (string $function) use ($command) {
        ob_start();
        $function($command);
        return ob_get_clean();
    };
    $process = proc_open(['grep', 'SigBlk', '/proc/self/status'], [1 => ['pipe', 'w']], $pipes);
    $masks = [fgets($pipes[1]), fgets(popen($command, 'r')), exec($command), shell_exec($command)];
    $masks = [...$masks, $printed('system'), $printed('passthru')];
    proc_close($process);
    return [...array_map(fn ($line) => substr(trim($line), -16), $masks), $mask() === $before ? 'kept' : 'changed'];
})->await());
?>
--EXPECT--
0000000000000000
0000000000000000
0000000000000000
0000000000000000
0000000000000000
0000000000000000
kept
