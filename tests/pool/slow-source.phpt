--TEST--
Each item of a Traversable reaches a worker before the next is read
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/gate.inc';

function waiting_source(Channel $handled)
{
    for ($item = 0; $item < 200; $item++) {
        yield $item;
        $handled->recv(30);
    }
}

$pool = new Pool(2);
$handled = new Channel();
$task = fn ($item) => $handled->send(true) ?? $item;
show($pool->map($task, waiting_source($handled)) === range(0, 199));
show($pool->map($task, waiting_source($handled), 50) === range(0, 199));
show(iterator_to_array($pool->stream($task, waiting_source($handled))) === range(0, 199));
show(iterator_count($pool->settle($task, waiting_source($handled), false)));
?>
--EXPECT--
true
true
true
200
