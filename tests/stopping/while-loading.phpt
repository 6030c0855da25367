--TEST--
A stop leaves no file half loaded for the next task
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/stopping.inc';

$file = __DIR__ . '/slow-to-load.inc';
$loaders = [
    'require_once' => fn () => require_once $file,
    'autoloader' => fn () => [spl_autoload_register(fn () => require $file), class_exists('SlowToLoad')],
];
foreach ($loaders as $name => $load) {
    foreach (['a moment' => 0.005, 'for ever' => 60] as $duration => $seconds) {
        $pool = new Pool(1);
        start($pool, function (Channel $started) use ($load, $seconds) {
            $GLOBALS['pause'] = fn () => [$started->send(true), usleep((int) ($seconds * 1e6))];
            $load();
            spin();
        })->cancel();
        $next = $pool->submit(function () use ($load) {
            $GLOBALS['pause'] = fn () => null;
            $load();
            return SlowToLoad::$state;
        });
        echo "$name, $duration: ", outcome($next), "\n";
    }
}
?>
--EXPECT--
require_once, a moment: ready
require_once, for ever: ready
autoloader, a moment: ready
autoloader, for ever: ready
