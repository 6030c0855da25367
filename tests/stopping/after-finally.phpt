--TEST--
A stop that lands just after a finally block runs it no second time, and frees nothing twice
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/stopping.inc';

/** The comparison takes nearly all the time, and the first look for interrupts after it follows the block. */
function search(array $rows, string $text, string $same)
{
    $GLOBALS['entered']++;
    try {
        foreach ($rows as $row) {
            return true;
        }
    } finally {
        $GLOBALS['left'] += $text === $same;
    }
}

$pool = new Pool(1, bootstrap: fn () => $GLOBALS['rows'] = [new OnDestruct(fn () => $GLOBALS['freed'] = true)]);
for ($seen = [], $round = 0; $round < 5; $round++) {
    $future = start($pool, function (Channel $started) {
        $GLOBALS['entered'] = $GLOBALS['left'] = 0;
        $text = str_repeat('x', 1 << 16);
        for ($same = strrev($text), $started->send(true); true;) {
            search($GLOBALS['rows'], $text, $same);
        }
    });
    usleep(1000);
    $future->cancel();
    $seen[] = outcome($pool->submit(fn () => isset($GLOBALS['freed']) || $GLOBALS['left'] > $GLOBALS['entered']));
}
echo json_encode($seen), "\n";
?>
--EXPECT--
[false,false,false,false,false]
