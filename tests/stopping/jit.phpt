--TEST--
Loops that the JIT compiled are stopped by cancel() and by timeouts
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

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/stopping.inc';

function add(int $a, int $b)
{
    return $a + $b;
}

function arithmetic(Channel $started)
{
    for ($i = 0, $sum = 0.0; true; $i++) {
        $sum += $i * 0.5;
        $i === 100_000 && $started->send(true);
    }
}

function calls(Channel $started, Channel $log)
{
    try {
        for ($i = 0; true; $i++) {
            $text = str_repeat('x', add($i & 7, 1)) . abs(add($i, 2));
            $i === 20_000 && $started->send(true);
        }
    } finally {
        $log->send('finally');
    }
}

$pool = new Pool(1);
var_dump($pool->submit(fn () => opcache_get_status(false)['jit']['on'])->await());
cancel_each(['arithmetic' => 'arithmetic', 'calls' => 'calls', 'empty' => fn (Channel $started) => spin($started)]);
echo outcome($pool->submit(new Task('arithmetic', timeout: 0.02), new Channel())), "\n";
echo $pool->submit('add', 1, 2)->await(30), "\n";
?>
--EXPECT--
bool(true)
arithmetic: CancelledException, next task ran
calls: CancelledException, finally, next task ran
empty: CancelledException, next task ran
TaskTimeoutException
3
