--TEST--
Endless recursion through an internal function costs a worker process only its own task
--ENV--
ASAN_OPTIONS=handle_segv=0
--FILE--
<?php

require __DIR__ . '/processes.inc';

function descend()
{
    return array_map('descend', [1]);
}

$pool = process_pool(1);
$victim = $pool->submit(function () {
    if (function_exists('posix_setrlimit')) {
        posix_setrlimit(POSIX_RLIMIT_CORE, 0, 0);
        // The usual size, or the memory limit could come first.
        posix_setrlimit(POSIX_RLIMIT_STACK, 8 << 20, 8 << 20);
    }
    descend();
});
$queued = $pool->submit(fn () => 'queued task ran');
try {
    $victim->await(60);
} catch (Error $error) {
    $cause = PHP_VERSION_ID < 80300 ? 'SIGSEGV' : 'Maximum call stack size';
    echo str_contains($error->getMessage(), $cause) ? 'names the cause' : $error->getMessage(), "\n";
}
echo $queued->await(30), "\n";
?>
--EXPECT--
names the cause
queued task ran
