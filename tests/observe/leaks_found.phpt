--TEST--
check_leaks() names the holder of each planted leak
--FILE--
<?php
use App\{Cache, Container, Logger};

use function App\tick;

require __DIR__ . '/planted.inc';

$local = new TaskPool\Local(fn () => new Logger());
$channel = new TaskPool\Channel();
$leaks = [
    'static property' => fn () => Cache::$items[] = random_bytes(100),
    'static variable' => 'App\render',
    'in a method' => Cache::remember(...),
    'global' => fn () => $GLOBALS['log'][] = 1.5,
    'new globals' => fn () => $GLOBALS['g' . tick()] = 1,
    'one byte' => fn () => strlen(Cache::$text .= 'x'),
    'nested key' => fn () => Cache::$settings['seen'][] = 1,
    'many keys' => fn () => Cache::$items['bucket' . tick() % 10][] = random_bytes(40),
    'service' => function () {
        Cache::$service ??= new Container();
        (Cache::$service->services['logger'] ??= new Logger())->log();
    },
    'linked list' => fn () => (bool) Cache::$service = new Container(Cache::$service),
    'object storage' => fn () => (Cache::$service ??= new SplObjectStorage())->offsetSet(new stdClass(), 1),
    'queue of integers' => fn () => (Cache::$service ??= new SplQueue())->push(1),
    'fibers' => fn () => (Cache::$items[] = new Fiber(Fiber::suspend(...)))->start(),
    'dynamic properties' => function () {
        Cache::$service ??= new stdClass();
        Cache::$service->{'p' . tick()} = 1;
    },
    'closure' => fn () => ($GLOBALS['listener'] ??= function () {
        static $events = [];
        $events[] = 1;
    })(),
    'generator' => fn () => ($GLOBALS['steps'] ??= (function () {
        for ($kept = [];; $kept[] = yield) {
        }
    })())->send(1),
    'streams' => fn () => (bool) Cache::$items[] = fopen('php://memory', 'r'),
    'Local' => fn () => $local->get()->log(),
    'constants' => fn () => define('C' . tick(), 1),
    'error handlers' => fn () => (bool) set_error_handler(fn () => false),
    'exception handlers' => fn () => (bool) set_exception_handler('var_dump'),
    'autoloaders' => fn () => spl_autoload_register(fn () => null),
    'shutdown functions' => fn () => register_shutdown_function(fn () => null),
    'two, by size' => fn () => [$GLOBALS['log'][] = 1, Cache::$items[] = random_bytes(100)],
    'beside a noisy cache' => function () {
        Cache::$items[tick() % 9] = random_bytes(mt_rand(1, 9999));
        $GLOBALS['log'][] = 1;
    },
    'compiled code' => fn () => eval('function f' . tick() . '() { return 1; }'),
    'unread channel' => fn () => $channel->send(random_bytes(1000)),
];
foreach ($leaks as $name => $task) {
    $report = TaskPool\check_leaks($task, warmup: 20, window: 120);
    echo "$name: ", $report->leaks ? implode(', ', array_keys($report->holders)) : 'MISSED', "\n";
}
$buffer = fn () => ob_start(fn () => '');
$report = TaskPool\check_leaks(fn () => print('text'), warmup: 20, window: 120, bootstrap: $buffer);
echo 'output: ', key($report->holders), "\n";
?>
--EXPECT--
static property: App\Cache::$items
static variable: App\render()::$memo
in a method: App\Cache::remember()::$calls
global: $GLOBALS['log']
new globals: $GLOBALS
one byte: App\Cache::$text
nested key: App\Cache::$settings['seen']
many keys: App\Cache::$items
service: App\Cache::$service->services['logger']->records
linked list: App\Cache::$service->parent
object storage: App\Cache::$service
queue of integers: App\Cache::$service
fibers: App\Cache::$items
dynamic properties: App\Cache::$service
closure: $GLOBALS['listener']::$events
generator: $GLOBALS['steps']
streams: App\Cache::$items
Local: Local(App\Logger)->records
constants: define()
error handlers: set_error_handler()
exception handlers: set_exception_handler()
autoloaders: spl_autoload_register()
shutdown functions: register_shutdown_function()
two, by size: App\Cache::$items, $GLOBALS['log']
beside a noisy cache: $GLOBALS['log']
compiled code: outside PHP values
unread channel: outside PHP values (channels)
output: ob_start()
