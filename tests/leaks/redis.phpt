--TEST--
Neither a server, nor its client, nor Redis grows with tasks, cancellations and connections
--SKIPIF--
<?php

require __DIR__ . '/../redis/redis.inc';
skip_without_redis();
?>
--FILE--
<?php

use TaskPool\{Shared, Task};

require __DIR__ . '/../redis/redis.inc';

function own_memory()
{
    $gauges = TaskPool\memory();
    $names = ['code', 'scheduler', 'results', 'arguments', 'shared'];
    return memory_get_usage() + array_sum(array_map(fn ($name) => $gauges[$name]->used, $names));
}

/** Buffers come and go with the timing, so a reading is the least of several. */
function least(Closure $read)
{
    return min(array_map(fn () => $read(), range(1, 5)));
}

$queue = new Queue();
$server = $queue->serve();
$shared = new Shared(str_repeat('s', 5000));
$readings = ['client' => [0, 0, 0], 'server' => [0, 0, 0], 'keys' => [0, 0, 0]];
for ($window = 0; $window < 3; $window++) {
    for ($connections = 0; $connections < 40; $connections++) {
        $pool = $queue->connect();
        $futures = [$pool->submit('abs', $pool->submit(fn () => strlen($shared->get())))];
        for ($i = 0; $i < 10; $i++) {
            $futures[] = $pool->submit(new Task('abs', retries: 1, priority: $i % 2), $i);
        }
        $pool->submit('sleep', 30)->cancel();
        TaskPool\await_all($futures);
        $pool->close();
    }
    wait_until(fn () => $queue->status()['clients'] === 0);
    $pool = $queue->connect();
    $readings['server'][$window] = least(fn () => $pool->submit('own_memory')->await());
    $pool->close();
    unset($pool, $futures);
    $readings['client'][$window] = least(own_memory(...));
    wait_until(fn () => $queue->status()['clients'] === 0);
    $keys = preg_grep('/:(bell|orders|swept|rejected)$/', $queue->call('KEYS', '*'), PREG_GREP_INVERT);
    $readings['keys'][$window] = count($keys);
}
foreach (['client' => 1024, 'server' => 1024, 'keys' => 0] as $name => $allowed) {
    echo "$name: ", $readings[$name][2] - $readings[$name][1] <= $allowed ? 'steady' : json_encode($readings), "\n";
}
$server->signal(15);
echo $server->finish(), "\n";
?>
--EXPECT--
client: steady
server: steady
keys: steady
status 0
