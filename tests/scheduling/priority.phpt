--TEST--
Higher priorities start first, and equal ones in the order of submission
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/../support/helpers.inc';

$pool = new Pool(1);
$gate = new Channel(1);
$next = static function () {
    return $GLOBALS['started'] = ($GLOBALS['started'] ?? 0) + 1;
};
$first = $pool->submit(fn () => $gate->recv());
wait_until(fn () => $pool->stats()->running === 1);

$futures = [
    'lowest' => $pool->submit(new Task($next, priority: PHP_INT_MIN)),
    'low' => $pool->submit(new Task($next, priority: -1)),
    'plain 1' => $pool->submit($next),
    'with retries' => $pool->submit(new Task($next, retries: 1)),
    'with an input' => $pool->submit($next, $first),
    'plain 2' => $pool->submit($next),
];
for ($i = 0; $i < 10000; $i++) {
    $pool->submit(fn () => null);
}
$futures['high 1'] = $pool->submit(new Task($next, priority: 5), $first);
$futures['high 2'] = $pool->submit(new Task($next, priority: 5));
$futures['highest'] = $pool->submit(new Task($next, priority: PHP_INT_MAX));
var_dump($pool->submit(new Task($next, priority: 9))->cancel(), $pool->stats()->pending);
$gate->send(0);
$order = TaskPool\await_all($futures);
asort($order);
echo implode(', ', array_keys($order)), "\n";

$double = new Task(fn (int $n) => 2 * $n, priority: -3);
var_dump(array_sum($pool->map($double, range(1, 1000))));
var_dump(array_sum($pool->map($double, (fn () => yield from range(1, 1000))())));
?>
--EXPECT--
bool(true)
int(10009)
highest, high 1, high 2, plain 1, with retries, with an input, plain 2, low, lowest
int(1001000)
int(1001000)
