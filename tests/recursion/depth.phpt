--TEST--
Tasks that await their own tasks nest 10,000 deep on one worker, and more is an Error
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';
is_thread_sanitized() && exit('skip ThreadSanitizer crashes past 65,536 nested C calls');
?>
--FILE--
<?php

use TaskPool\{Pool, Task};

require __DIR__ . '/../support/helpers.inc';

function descend(Pool $pool, int $levels)
{
    return $levels ? 1 + $pool->submit('descend', $pool, $levels - 1)->await() : 0;
}

function descend_and_die(Pool $pool, int $levels)
{
    return $levels ? $pool->submit('descend_and_die', $pool, $levels - 1)->await() : eval('class A {} class A {}');
}

$pool = new Pool(1);
echo $pool->submit('descend', $pool, 10_000)->await(), "\n";
echo $pool->submit(function () use ($pool) {
    $fiber = new Fiber(fn () => descend($pool, 1000));
    $fiber->start();
    return $fiber->getReturn();
})->await(), " in a fiber\n";
show_thrown($pool->submit('descend_and_die', $pool, 200)->await(...));

$endless = $pool->submit(fn () => descend($pool, 10_001));
show_thrown($endless->await(...));
echo $pool->submit('descend', $pool, 3)->await(), "\n";
?>
--EXPECTF--
10000
1000 in a fiber
TaskPool\WorkerError: Fatal error: Cannot %s
Error: Tasks that wait for their own tasks are nested 10000 deep in one worker, which is the limit
3
