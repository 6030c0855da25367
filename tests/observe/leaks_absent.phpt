--TEST--
check_leaks() reports no leak for memory that stays bounded
--FILE--
<?php
use App\{Cache, Container};

use function App\tick;

require __DIR__ . '/observe.inc';
require __DIR__ . '/planted.inc';

$tasks = [
    'nothing' => fn () => null,
    'one-off cache in the warm-up' => fn () => count(Cache::$items = Cache::$items ?: range(1, 10000)),
    'one-off cache in the first window' => fn () => tick() === 150 && Cache::$items = range(1, 10000),
    'one-off cache in the second window' => fn () => tick() === 450 && Cache::$items = range(1, 10000),
    'cache that fills in the first window' => fn () => Cache::$items[tick() % 250] = random_bytes(100),
    'sliding cache' => function () {
        Cache::$items['key' . $number = tick()] = new DateTime();
        unset(Cache::$items['key' . $number - 50]);
    },
    'cache of uneven values' => fn () => Cache::$items['key' . tick() % 40] = random_bytes(mt_rand(1, 5000)),
    'cache of seldom renewed values' => function () {
        $number = tick();
        Cache::$items['key' . $number % 100] = random_bytes(crc32("$number") % 5000 + 1);
    },
    'flushed buffer' => fn () => count(Cache::$items = tick() % 70 ? [...Cache::$items, random_bytes(50)] : []),
    'garbage cycles' => function () {
        $container = new Container();
        $container->parent = $container;
    },
    'restored handler' => fn () => [set_error_handler(fn () => false), restore_error_handler()],
];
foreach ($tasks as $name => $task) {
    $report = TaskPool\check_leaks($task, warmup: 100, window: 240);
    check($name, !$report->leaks && !$report->holders, "$report");
}

$report = TaskPool\check_leaks(fn () => null, warmup: 1, window: 30, bootstrap: function () {
    Cache::$items = [new SplObjectStorage(), new SplQueue(), new ArrayObject([1]), new DateTime(), new WeakMap()];
    for ($i = 0; $i < 1000; $i++) {
        Cache::$items[0][Cache::$service = new Container(Cache::$service)] = $i;
    }
    Cache::$items[] = &Cache::$items;
});
check('looking changes nothing', count(array_unique($report->heapSamples)) === 1, $report->heapSamples);
?>
--EXPECT--
nothing
one-off cache in the warm-up
one-off cache in the first window
one-off cache in the second window
cache that fills in the first window
sliding cache
cache of uneven values
cache of seldom renewed values
flushed buffer
garbage cycles
restored handler
looking changes nothing
