--TEST--
maxTasksPerWorker, maxWorkerMemory and reload() give fresh workers, and lose no task
--INI--
opcache.revalidate_freq=0
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

use function TaskPool\await_all;

require __DIR__ . '/../stopping/stopping.inc';

function age(int $keep = 0)
{
    $GLOBALS['kept'][] = str_repeat('x', $keep);
    return count($GLOBALS['kept']);
}

$pool = new Pool(1, maxTasksPerWorker: 3);
echo implode(' ', await_all(array_map(fn () => $pool->submit('age'), range(1, 7)))), "\n";
echo implode(' ', $pool->map('age', array_fill(0, 7, 0))), "\n";
echo $pool->stats()->restarts, " restarts\n";

$pool = new Pool(1, maxWorkerMemory: 6 << 20);
echo implode(' ', await_all(array_map(fn ($keep) => $pool->submit('age', $keep << 20), [0, 4, 4, 0, 8, 0]))), "\n";
$pool->submit(fn () => strlen(str_repeat('x', 8 << 20)));
echo 'a passing peak does not count: ', $pool->submit('age')->await(), "\n";
echo 'in a map: ', implode(' ', $pool->map('age', array_fill(0, 4, 8 << 20), 4)), "\n";

$pool = new Pool(1);
$gate = new Channel();
$running = start($pool, fn (Channel $started) => [age(), $started->send(true), $gate->recv(), age()][3]);
$queued = $pool->submit('age');
$pool->reload();
$gate->send(true);
echo 'running: ', $running->await(), ', queued: ', $queued->await(), "\n";

$file = temporary_folder() . '/bootstrap.php';
file_put_contents($file, '<?php function version() { return 1; }');
// OPcache tells versions apart by their time, in whole seconds.
touch($file, time() - 60);
$pool = new Pool(2, bootstrap: $file);
echo implode(' ', $pool->broadcast(fn () => version())), "\n";
file_put_contents($file, '<?php function version() { return 22; }');
$pool->reload();
echo implode(' ', $pool->broadcast(fn () => version())), "\n";

$runs = new Channel();
$pool = new Pool(3, queueSize: 16, maxTasksPerWorker: 50);
foreach (range(0, 999) as $n) {
    $futures[] = $pool->submit(fn () => $runs->send($n) ?? $n);
    $n % 97 || $pool->reload();
}
var_dump(await_all($futures, 30) === range(0, 999), count($runs));
?>
--EXPECT--
1 2 3 1 2 3 1
2 3 1 2 3 1 2
4 restarts
1 2 3 1 2 1
a passing peak does not count: 2
in a map: 3 1 1 1
running: 2, queued: 1
1 1
22 22
bool(true)
int(1000)
