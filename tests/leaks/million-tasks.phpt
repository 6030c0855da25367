--TEST--
A million tasks with nested closures grow no heap and no gauge
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/harness.inc';

function resident_bytes()
{
    $status = (string) @file_get_contents('/proc/self/status');
    return preg_match('/VmRSS:\s+(\d+)/', $status, $match) ? 1024 * $match[1] : 0;
}

function thousand_tasks(Pool $pool)
{
    $futures = [];
    for ($i = 0; $i < 1000; $i++) {
        $futures[] = $pool->submit(static fn ($number) => (static fn () => (static fn () => $number)())(), $i);
    }
    TaskPool\await_all($futures) === range(0, 999) || throw new LogicException('Wrong results');
}

/** The queue keeps room for its longest backlog. Timing decides how long that gets, unless the worker is held up. */
function reach_longest_backlog(Pool $pool)
{
    $gate = new Channel();
    $futures = [$pool->submit(fn () => $gate->recv())];
    for ($i = 0; $i < 1000; $i++) {
        $futures[] = $pool->submit('time');
    }
    $gate->send(true);
    TaskPool\await_all($futures);
}

$pool = new Pool(1);
reach_longest_backlog($pool);
measure_growth(thousand_tasks(...), $pool, 20, []);
$resident = [resident_bytes(), $pool->submit('resident_bytes')->await()];
$thousands = PHP_DEBUG || is_sanitized() ? 20 : 1000;
[$growth] = measure_growth(thousand_tasks(...), $pool, 5, [$thousands]);

echo 'grew: ', json_encode(array_filter($growth, fn ($bytes) => $bytes > 0)), "\n";
$grown = max(resident_bytes() - $resident[0], $pool->submit('resident_bytes')->await() - $resident[1]);
echo $grown < 1 << 20 || is_sanitized() ? 'RSS is steady' : "RSS grew by $grown", "\n";
?>
--EXPECT--
grew: []
RSS is steady
