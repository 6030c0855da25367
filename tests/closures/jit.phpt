--TEST--
The tracing JIT compiles the code of a task
--SKIPIF--
<?php

(opcache_get_status(false)['jit']['on'] ?? false) || exit('skip needs the JIT');
?>
--INI--
opcache.enable_cli=1
opcache.jit=tracing
opcache.jit_buffer_size=16M
opcache.jit_hot_loop=16
opcache.jit_hot_func=0
opcache.jit_hot_return=0
opcache.file_update_protection=0
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

function free_jit_bytes()
{
    return opcache_get_status(false)['jit']['buffer_free'];
}

/* The only loop of this test is the task's, so nothing else can use the buffer. */
$task = function ($rounds) {
    $before = free_jit_bytes();
    for ($sum = $i = 0; $i < $rounds; $i++) {
        $sum += $i % 7;
    }
    return [$sum, free_jit_bytes() < $before];
};
echo json_encode([in_worker($task, 1), in_worker($task, 100_000), in_worker($task, 100_000)[0]]), "\n";
?>
--EXPECT--
[[0,false],[299995,true],299995]
