--TEST--
A stop never sends JIT-compiled code down the wrong branch
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (ini_get('opcache.jit') === false) {
    exit('skip this PHP has no JIT');
}
?>
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.jit=tracing
opcache.jit_buffer_size=16M
opcache.protect_memory=0
opcache.file_update_protection=0
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/stopping.inc';

function by_key()
{
    for ($row = [mt_rand()]; true; $turn = 1) {
        if (array_key_exists('missing', $row)) {
            $GLOBALS['wrong']++;
        }
    }
}

function by_emptiness()
{
    for ($text = 'a' . mt_rand(); true; $turn = 1) {
        if (empty($text)) {
            $GLOBALS['wrong']++;
        }
    }
}

foreach (['by_key', 'by_emptiness'] as $loop) {
    $pool = new Pool(1, bootstrap: fn () => $GLOBALS['wrong'] = 0);
    for ($round = 0; $round < 20; $round++) {
        outcome($pool->submit(new Task($loop, timeout: 0.002)));
    }
    echo "$loop: ", $pool->submit(fn () => $GLOBALS['wrong'])->await(30), " wrong turns\n";
}
?>
--EXPECT--
by_key: 0 wrong turns
by_emptiness: 0 wrong turns
