<?php

const TASKPOOL = __DIR__ . '/../../bin/taskpool';

/** Moves into an empty directory, which is removed at the end. */
function enter_scratch_directory(): void
{
    $directory = sys_get_temp_dir() . '/taskpool-test-' . bin2hex(random_bytes(6));
    mkdir($directory);
    chdir($directory);
    register_shutdown_function(fn () => exec('rm -rf ' . escapeshellarg($directory)));
}

/** A shell command for a PHP like this one. */
function php_with_extension(): string
{
    return escapeshellarg(PHP_BINARY) . ' ' . getenv('TEST_PHP_EXTRA_ARGS');
}

/** Prints the command's output, then its error output, then its exit status. `$rest` is shell syntax. */
function taskpool(string $rest, ?string $php = null, string $program = TASKPOOL): void
{
    $errors = tmpfile();
    $command = ($php ?? php_with_extension()) . ' ' . escapeshellarg($program) . " $rest";
    $process = proc_open($command, [['file', '/dev/null', 'r'], ['pipe', 'w'], $errors], $pipes, getcwd());
    echo stream_get_contents($pipes[1]);
    $status = proc_close($process);
    rewind($errors);
    echo preg_replace('/^(?=.)/m', 'stderr: ', stream_get_contents($errors)), "[$status]\n";
}

function log_line(string $label, int $sequence, array $fields = []): string
{
    return json_encode($fields + [
        'version' => 1, 'pid' => 7, 'pool' => 1, 'sequence' => $sequence, 'label' => $label,
        'outcome' => 'completed', 'items' => 1, 'wallTime' => 0.001, 'cpuTime' => 0.0005, 'gcRuns' => 0,
        'gcTime' => 0, 'peakBytes' => 100, 'retainedBytes' => 0, 'argumentBytes' => 10, 'resultBytes' => 10,
    ]) . "\n";
}
