--TEST--
Tasks that are cancelled in the queue give back their memory while the workers are busy, and the others keep their order
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../stopping/stopping.inc';

$pool = new Pool(1);
$order = new Channel();
$busy = start($pool, fn (Channel $started) => $started->send(true) ?? sleep(60));
$before = TaskPool\memory()['scheduler']->live;
for ($n = 0; $n < 50_000; $n++) {
    $future = $pool->submit(fn () => $order->send($n));
    $n % 10_000 && $future->cancel();
}
var_dump(TaskPool\memory()['scheduler']->live - $before < 64 << 10, $pool->stats()->pending);
$busy->cancel();
$pool->close();
echo implode(' ', drain($order)), "\n", $pool->stats()->cancelled, "\n";
?>
--EXPECT--
bool(true)
int(5)
0 10000 20000 30000 40000
49996
