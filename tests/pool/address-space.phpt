--TEST--
Under a limit on the address space, 16 workers start, and too many threads are refused
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';
uses_threads() && !is_sanitized() || exit('skip needs threads, and no sanitizer');
?>
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

$script = <<<'PHP'
    $pool = new TaskPool\Pool(16);
    echo array_sum($pool->broadcast(fn () => strlen(str_repeat('x', 1 << 20)) >> 20)), " ran\n";
    try {
        new TaskPool\Pool(1000);
    } catch (TaskPool\WorkerError) {
        echo $pool->submit(fn () => 'the first pool goes on')->await(), "\n";
    }
    PHP;
passthru('ulimit -v 4194304; ' . php_command('-r', $script) . ' 2>&1');
?>
--EXPECT--
16 ran
the first pool goes on
