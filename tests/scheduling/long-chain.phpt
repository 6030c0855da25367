--TEST--
A chain of 100,000 runs, fails and is freed without recursion
--FILE--
<?php

use TaskPool\{Channel, Pool};

require __DIR__ . '/../support/helpers.inc';

ini_set('memory_limit', '1G');
$length = is_sanitized() ? 20_000 : 100_000;
$pool = new Pool(1);
$gate = new Channel(1);
foreach ([fn () => $gate->recv(), fn () => throw new Exception('from the head ' . $gate->recv())] as $head) {
    $last = $pool->submit($head);
    for ($i = 0; $i < $length; $i++) {
        $last = $pool->submit(static fn (int $n) => $n + 1, $last);
    }
    $gate->send(0);
    show_thrown(fn () => var_dump($last->await() === $length));
}
$pool->close();
var_dump($pool->stats()->completed === $length + 1, $pool->stats()->failed === $length + 1);
?>
--EXPECT--
bool(true)
nothing was thrown
Exception: from the head 0
bool(true)
bool(true)
