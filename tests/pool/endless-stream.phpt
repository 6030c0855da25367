--TEST--
stream() reads a bounded way ahead, and dropping it cancels the rest
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/gate.inc';

function endless(&$read)
{
    try {
        for ($read = 0;; $read++) {
            yield str_repeat('x', 200);
        }
    } finally {
        echo "source released\n";
    }
}

$pool = new Pool(2);
$mostAhead = $mostMemory = 0;
$before = memory_get_usage();
foreach ($pool->stream('strrev', endless($read)) as $key => $value) {
    $mostAhead = max($mostAhead, $read - $key);
    $mostMemory = max($mostMemory, memory_get_usage() - $before);
    if ($key === 60_000) {
        break;
    }
}
echo $mostAhead < 20_000 && $mostMemory < 4 << 20 ? 'bounded' : "$mostAhead items, $mostMemory bytes", "\n";

$never = new Channel();
$stream = $pool->stream(fn ($item) => $item ? $never->recv() : 'first', range(0, 99), batchSize: 1);
echo $stream->current(), "\n";
unset($stream);
show($pool->broadcast(fn () => 'free'));
?>
--EXPECT--
source released
bounded
first
["free","free"]
