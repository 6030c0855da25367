--TEST--
A task or a result above 256 MiB is refused, and the connection goes on
--INI--
memory_limit=-1
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/served.inc';

const TOO_MUCH = (256 << 20) + 1;

$server = new Server('1, ini: ["memory_limit" => "-1"]');
$pool = Pool::connect($server->address);
show_thrown(fn () => $pool->submit('strlen', str_repeat('x', TOO_MUCH)));
show_thrown($pool->submit('str_repeat', 'x', TOO_MUCH)->await(...));
echo $pool->submit('abs', -1)->await(), ' ', $server->stop(), "\n";
?>
--EXPECT--
TaskPool\TransferError: The task cannot be transferred: it is larger than 256 MiB, which is the most that a served pool's messages can be
TaskPool\TransferError: $result cannot be transferred: it is larger than 256 MiB, which is the most that a served pool's messages can be [task: str_repeat]
1 status 0
