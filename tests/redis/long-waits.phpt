--TEST--
Leases keep long tasks and detached ones alive, and an idle queue leaves no keys
--SKIPIF--
<?php

require __DIR__ . '/redis.inc';
skip_without_redis();
getenv('SLOW_REDIS_TESTS') || die('skip scripts/lib/test-redis runs it');
?>
--FILE--
<?php

use TaskPool\Shared;

require __DIR__ . '/redis.inc';

$queue = new Queue('&lease=0.5', ['--timeout', '2']);
$servers = [$queue->serve(), $queue->serve()];
$pool = $queue->connect(1);

echo "-- busy tasks last twenty leases, while others wait with their Shared values\n";
$busy = function (string $file) {
    file_put_contents($file, "\n", FILE_APPEND);
    for ($end = hrtime(true) + 10e9; hrtime(true) < $end;) {
    }
    return 'done';
};
$futures = [$pool->submit($busy, "$queue->folder/busy"), $pool->submit('sleep', 10)];
$queue->runs('busy');
$futures[] = $pool->submit(fn (Shared $shared) => strlen($shared->get()), new Shared(str_repeat('a', 5000)));
echo $queue->client(<<<PHP
    \$shared = new TaskPool\Shared(str_repeat("\\n", 5000));
    \$pool->submit(fn () => file_put_contents('$queue->folder/detached', \$shared->get()));
    PHP)->finish(), "\n";
echo implode(' ', TaskPool\await_all($futures)), ' ', $queue->runs('busy'), ' ', $queue->runs('detached', 5000), "\n";

echo "-- a task fails once no server is left to take it\n";
foreach ($servers as $server) {
    $server->signal(15);
    echo $server->finish(), "\n";
}
show_thrown($pool->submit('abs', 1)->await(...));
$pool->close();
unset($pool, $futures);

echo "-- a killed client and a killed server leave nothing behind\n";
$server = $queue->serve();
$client = $queue->client('$pool->map("sleep", [60, 60, 60]);');
wait_until(fn () => $queue->status()['queued'] === 2);
$client->signal(9);
$server->signal(9);
$queue->open();
wait_until(fn () => $queue->call('DBSIZE') === 0);
echo "no keys\n";
?>
--EXPECTF--
-- busy tasks last twenty leases, while others wait with their Shared values
status 0
done 0 5000 1 5000
-- a task fails once no server is left to take it
status 0
status 0
TaskPool\ConnectionException: The task was not run: no server is serving the queue any more%S
-- a killed client and a killed server leave nothing behind
no keys
