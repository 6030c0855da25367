--TEST--
The gauges partition their total, follow each kind of memory, catch spikes, and average over time
--FILE--
<?php
use TaskPool\{Channel, Pool, Shared};

use function TaskPool\memory;

require __DIR__ . '/observe.inc';

const MB = 1 << 20;

/** Prints the categories that hold at least 6 MB more than at the last call. */
function show_growth(string $step)
{
    static $before = [];
    $gauges = memory();
    $total = array_shift($gauges);
    foreach (['live', 'used', 'wasted', 'average'] as $field) {
        if ($total->$field !== array_sum(array_column($gauges, $field)) || min(array_column($gauges, $field)) < 0) {
            echo "$field is no partition\n";
        }
    }
    $grew = fn ($gauge, $name) => $gauge->live - ($before[$name] ?? $gauge)->live >= 6 * MB;
    echo "$step: ", implode(', ', array_keys(array_filter($gauges, $grew, ARRAY_FILTER_USE_BOTH))) ?: 'none', "\n";
    $before = $gauges;
}

$large = str_repeat('x', 8 * MB);
[$pool, $channel, $gate] = [new Pool(1), new Channel(), new Channel()];
$pool->submit('time')->await();
show_growth('start');

$channel->send($large);
$channel->recv();
$spiked = memory()['channels'];
check('max has the spike', $spiked->max >= 8 * MB && $spiked->live < MB && $spiked->average < 8 * MB, $spiked);
$pool->submit(fn ($size) => strlen(str_repeat('x', $size)), 30 * MB)->await();
$spiked = memory()['worker_heaps'];
$seesChunks = !PHP_DEBUG && getenv('USE_ZEND_ALLOC') !== '0';
check('in a worker too', $spiked->live < 10 * MB && ($spiked->max >= 30 * MB || !$seesChunks), $spiked);
show_growth('after the spikes');

$channel->send($large);
show_growth('sent');
wait_until(fn () => memory()['channels']->average > 2 * MB);
check('the average lags', memory()['channels']->average < memory()['channels']->live, memory());
$shared = new Shared($large);
show_growth('shared');
$pool->submit(fn ($size) => strlen($GLOBALS['kept'] = str_repeat('x', $size)), 8 * MB)->await();
show_growth('kept');
$unread = $pool->submit('str_repeat', 'x', 8 * MB);
TaskPool\select([$unread]);
show_growth('returned');
$pool->submit(fn () => $gate->recv());
$queued = $pool->submit('strlen', $large);
show_growth('queued');

$gate->send(1);
$pool->close();
unset($pool, $channel, $shared, $unread, $queued);
$gauges = memory();
check('all is given back', $gauges['total']->live < MB && $gauges['worker_heaps']->live === 0, $gauges);
check('and remembered', $gauges['total']->max >= 40 * MB && $gauges['channels']->average > MB, $gauges);
?>
--EXPECT--
start: none
max has the spike
in a worker too
after the spikes: none
sent: channels
the average lags
shared: shared
kept: worker_heaps
returned: results
queued: arguments
all is given back
and remembered
