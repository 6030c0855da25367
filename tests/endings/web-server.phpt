--TEST--
Successive requests of the built-in web server each make a pool, however the last one ended
--FILE--
<?php

require __DIR__ . '/child.inc';

$server = new Child(php_command('-S', '127.0.0.1:0', __DIR__ . '/request.inc'));
preg_match('~http://127\.0\.0\.1:\d+~', $server->line(), $match) || exit('The server did not start');
$context = stream_context_create(['http' => ['ignore_errors' => true, 'timeout' => 30]]);
foreach (['plain', 'blocked', 'death', 'fatal', 'uncaught', 'plain'] as $index => $end) {
    $stream = fopen("$match[0]/?end=$end&n=" . $index + 1, 'r', false, $context);
    $headers = stream_get_meta_data($stream)['wrapper_data'];
    echo "$end: ", stream_get_contents($stream), implode(preg_grep('/X-From-Worker/', $headers)), "\n";
}
?>
--EXPECTF--
plain: cli-server 1 []
blocked: cli-server 5 []
death: cli-server 14 [] exit(1) was called [task: %s]
fatal: cli-server 30 []
uncaught: cli-server 55 []
plain: cli-server 91 []
