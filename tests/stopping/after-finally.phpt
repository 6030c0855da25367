--TEST--
A stop that lands just after a finally block runs it no second time, frees each value once, and keeps the worker
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/stopping.inc';

/** The comparison takes nearly all the time, and the first look for interrupts after it follows the block. */
function search(array $rows, string $text, string $same, string $exit)
{
    $GLOBALS['entered']++;
    foreach ($rows as $outer) {
        try {
            try {
                foreach ($rows as $row) {
                    if ($exit === 'return') {
                        return [$row];
                    } elseif ($exit === 'break') {
                        break 2;
                    }
                }
            } finally {
                $GLOBALS['left'] += $text === $same;
            }
        } finally {
            $GLOBALS['outer']++;
        }
    }
}

$pool = new Pool(1, bootstrap: fn () => $GLOBALS['rows'] = [new OnDestruct(fn () => $GLOBALS['freed'] = true)]);
foreach (['return', 'return', 'return', 'break', 'end'] as $exit) {
    $future = start($pool, function (Channel $started) use ($exit) {
        $GLOBALS['entered'] = $GLOBALS['left'] = $GLOBALS['outer'] = 0;
        $text = str_repeat('x', 1 << 22);
        for ($same = strrev($text), $started->send(true); true;) {
            search($GLOBALS['rows'], $text, $same, $exit);
        }
    });
    usleep(1000);
    $future->cancel();
    $seen[] = outcome($pool->submit(fn () => isset($GLOBALS['freed']) || $GLOBALS['left'] > $GLOBALS['entered']
        || $GLOBALS['left'] !== $GLOBALS['outer']));
}
echo json_encode($seen), ' ', $pool->stats()->restarts, "\n";
var_dump($pool->submit(function () {
    unset($GLOBALS['rows']);
    return isset($GLOBALS['freed']);
})->await());
?>
--EXPECT--
[false,false,false,false,false] 0
bool(true)
