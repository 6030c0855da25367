--TEST--
With 500 MB in queues, channels and worker heaps, the total grows within 10% of the resident size
--SKIPIF--
<?php
require __DIR__ . '/observe.inc';
if (!uses_threads() || PHP_DEBUG || is_sanitized() || !is_readable('/proc/self/status')) {
    exit('skip needs threads, the plain allocator and /proc');
}
?>
--INI--
memory_limit=-1
--FILE--
<?php
require __DIR__ . '/observe.inc';

function sizes()
{
    preg_match('/^VmRSS:\s*(\d+) kB/m', file_get_contents('/proc/self/status'), $resident);
    return [TaskPool\memory()['total']->live, $resident[1] * 1024];
}

[$pool, $channel, $gate] = [new TaskPool\Pool(2), new TaskPool\Channel(), new TaskPool\Channel()];
$pool->broadcast('time');
$before = sizes();
$pool->broadcast(function () {
    for ($i = 0; $i < 85000; $i++) {
        $GLOBALS['kept'][] = str_pad("$i", 990);
    }
});
$pool->submit(fn () => $gate->recv());
$pool->submit(fn () => $gate->recv());
foreach ([500 => 40000, 20000 => 3500, 1000000 => 80] as $size => $count) {
    for ($text = str_repeat('x', $size); $count > 0; $count--) {
        $channel->send($text);
        $pool->submit('strlen', $text);
    }
}
[$counted, $resident] = array_map(fn ($after, $before) => $after - $before, sizes(), $before);
check('500 MB', $counted > 500e6, $counted);
check('within 10%', abs($counted / $resident - 1) < 0.1, [$counted, $resident]);
$pool->cancel();
?>
--EXPECT--
500 MB
within 10%
