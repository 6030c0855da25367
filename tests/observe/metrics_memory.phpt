--TEST--
Each size and count in Metrics moves with its own cause, and with no other
--INI--
; The JIT compiles on the worker's heap, which would add to the exact counts.
opcache.jit=off
--FILE--
<?php
require __DIR__ . '/observe.inc';

const MB = 1 << 20;

/** The second run, when the worker has the code. */
function measure(callable $task, mixed ...$arguments)
{
    $GLOBALS['pool']->submit($task, ...$arguments)->await();
    $future = $GLOBALS['pool']->submit($task, ...$arguments);
    $future->await();
    return $future->metrics();
}

function is_about(int $bytes, int $expected)
{
    return abs($bytes - $expected) < 20000;
}

function make_cycles(int $count)
{
    for (; $count > 0; $count--) {
        $object = new stdClass();
        $object->self = $object;
    }
    return gc_status()['runs'];
}

$pool = new TaskPool\Pool(1);
$idle = measure('time');
$brief = measure(fn ($size) => strlen(str_repeat('x', $size)), MB);
// Without its own allocator, PHP keeps no peak.
check('passing memory is peak', is_about($brief->peakBytes, MB) || getenv('USE_ZEND_ALLOC') === '0', $brief);
check('and not kept', $brief->retainedBytes === 0 && is_about($brief->heapBytes, $idle->heapBytes), $brief);
$kept = measure(fn ($size) => strlen($GLOBALS['kept'][] = str_repeat('x', $size)), MB);
check('kept memory', is_about($kept->retainedBytes, MB)
    && is_about($kept->heapBytes, $idle->heapBytes + 2 * MB), $kept);
$freed = measure(fn () => strlen(array_pop($GLOBALS['kept'])));
check('freed memory', is_about($freed->retainedBytes, -MB) && is_about($freed->peakBytes, 0), $freed);
$above = $pool->submit(fn () => memory_get_peak_usage() - memory_get_usage())->await();
check('the peak starts afresh', is_about($above, 0), $above);

$in = measure('strlen', str_repeat('x', MB));
check('argument', is_about($in->argumentBytes, MB) && $in->resultBytes < 100, $in);
$out = measure('str_repeat', 'x', MB);
check('result', is_about($out->resultBytes, MB) && $out->argumentBytes < 100, $out);

$collected = measure('make_cycles', 25000);
check('automatic collections', $collected->gcRuns >= 2 && $collected->gcTime > 0 && $collected->gcCollected >= 19000
    && $collected->gcTime < $collected->wallTime, $collected);
$asked = measure(fn () => [gc_collect_cycles(), make_cycles(100), gc_collect_cycles()]);
check('not those asked for', [$asked->gcRuns, $asked->gcTime, $asked->gcCollected] === [0, 0.0, 0], $asked);
$runs = $pool->submit('make_cycles', 100)->await();
check('measuring starts none', $pool->submit('make_cycles', 100)->await() === $runs);

check('untraced', [$in->allocations, $in->frees, $in->allocatedBytes, $in->freedBytes] === [null, null, null, null]);
ini_set('taskpool.trace_allocations', '1');
$pool = new TaskPool\Pool(1);
$allocate = function (int $count, bool $keeps) {
    for (; $count > 0; $count--) {
        $keeps ? $GLOBALS['kept'][] = random_bytes(990) : random_bytes(990);
    }
};
[$none, $churn, $hoard] = [measure($allocate, 0, false), measure($allocate, 500, false), measure($allocate, 500, true)];
check('nothing traced', $none->allocations < 20 && is_about($none->allocatedBytes, 0), $none);
check('allocations', $churn->allocations - $none->allocations === 500 && $churn->allocatedBytes >= 495000, $churn);
check('frees', $churn->frees - $none->frees === 500 && $churn->freedBytes === $churn->allocatedBytes, $churn);
check('no frees', $hoard->allocations >= 500 && $hoard->frees < 20 && is_about($hoard->freedBytes, 0), $hoard);
?>
--EXPECT--
passing memory is peak
and not kept
kept memory
freed memory
the peak starts afresh
argument
result
automatic collections
not those asked for
measuring starts none
untraced
nothing traced
allocations
frees
no frees
