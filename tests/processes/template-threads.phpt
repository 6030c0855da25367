--TEST--
Each worker is spawned if a library has started a thread in the template
--SKIPIF--
<?php

require __DIR__ . '/template.inc';

skip_without_templates();
if (is_sanitized() || !shell_exec('command -v cc')) {
    exit('skip needs a C compiler, and no sanitizer');
}
?>
--FILE--
<?php

require __DIR__ . '/template.inc';

$folder = temporary_folder();
file_put_contents("$folder/thread.c", <<<'C'
    #include <pthread.h>
    #include <unistd.h>
    static void *idle(void *unused) { for (;;) pause(); }
    __attribute__((constructor)) static void start(void) { pthread_t id; pthread_create(&id, 0, idle, 0); }
    C);
passthru('cd ' . escapeshellarg($folder) . ' && cc -shared -fPIC -pthread -o thread.so thread.c');
putenv("LD_PRELOAD=$folder/thread.so");
$pool = process_pool(3);
putenv('LD_PRELOAD');
echo origins($pool), ', ', $pool->stats()->restarts, " restarts\n";
?>
--EXPECT--
spawned spawned spawned, 0 restarts
