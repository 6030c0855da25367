--TEST--
Neither a server nor its client grows with connections that bring closures and ever new Locals
--FILE--
<?php

use TaskPool\{Local, Pool};

require __DIR__ . '/../served/served.inc';

function own_memory()
{
    $gauges = TaskPool\memory();
    return memory_get_usage() + $gauges['code']->used + $gauges['scheduler']->used + $gauges['results']->used;
}

$server = new Server(1);
$readings = ['client' => [0, 0, 0], 'server' => [0, 0, 0]];
for ($window = 0, $number = 1000; $window < 3; $window++) {
    for ($i = 0; $i < 520; $i++, $number++) {
        $local = new Local(fn () => $number);
        $pool = Pool::connect($server->address);
        $pool->submit('abs', $pool->submit(fn () => $local->get()))->await();
    }
    $readings['server'][$window] = $pool->submit('own_memory')->await();
    $readings['client'][$window] = own_memory();
}
/* A worker drops old Locals' values in bursts, which the server's bound allows for. */
echo 'client: ', $readings['client'][2] - $readings['client'][1] <= 1024 ? 'steady' : json_encode($readings), "\n";
echo 'server: ', $readings['server'][2] - $readings['server'][1] <= 16384 ? 'steady' : json_encode($readings), "\n";
echo $server->stop(), "\n";
?>
--EXPECT--
client: steady
server: steady
status 0
