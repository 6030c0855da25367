--TEST--
A cycle of JIT traces that never checks for interrupts is stopped all the same
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (ini_get('opcache.jit') === false) {
    exit('skip this PHP has no JIT');
}
ob_start();
(new ReflectionExtension('taskpool'))->info();
if (uses_threads() && (!str_contains(ob_get_clean(), 'Linux') || php_uname('m') !== 'x86_64')) {
    exit('skip threads can leave such a cycle only on x86-64 Linux');
}
ob_get_level() && ob_end_clean();
?>
--DESCRIPTION--
The stop jumps out of a signal handler. From its own signal stack, AddressSanitizer cannot follow that jump on a stack
as large as a worker's, and reports errors that are none.
--ENV--
ASAN_OPTIONS=use_sigaltstack=0
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.jit=tracing
opcache.jit_buffer_size=16M
opcache.protect_memory=0
opcache.file_update_protection=0
--FILE--
<?php

function call(Closure $callback)
{
    return $callback();
}

$pool = new TaskPool\Pool(1);
// call() gets a trace of its own, to which the loop's trace will link.
$pool->submit(function () {
    for ($i = 0; $i < 500; $i++) {
        array_map('call', [fn () => 1]);
    }
})->await();
try {
    $pool->submit(new TaskPool\Task(function () {
        for ($n = 0;; $n++) {
            call(fn () => $n);
        }
    }, timeout: 0.1))->await();
} catch (TaskPool\TaskTimeoutException) {
    echo $pool->submit(fn () => 'the worker is free')->await(), "\n";
}
?>
--EXPECT--
the worker is free
