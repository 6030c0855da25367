--TEST--
opcache_reset() beside a live pool harms neither running tasks nor workers that start afresh
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!function_exists('opcache_reset')) {
    exit('skip needs OPcache');
}
?>
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.protect_memory=0
opcache.file_update_protection=0
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../stopping/stopping.inc';

function square(int $n)
{
    return $n * $n;
}

$folder = temporary_folder();
$pool = new Pool(2);
$gate = new Channel();
$running = start($pool, fn (Channel $started) => [$started->send(true), square($gate->recv())][1]);
var_dump(opcache_reset());

for ($round = 0; $round < 4; $round++) {
    // New code would be laid over the old, if the cache had been wiped.
    file_put_contents("$folder/$round.php", '<?php return array_sum([' . str_repeat('square(1), ', 500) . ']);');
    $pool->reload();
    echo $pool->submit(fn () => require "$folder/$round.php")->await(30), ' ';
    $pool->submit('opcache_reset')->await(30);
    echo (new Pool(1))->submit('square', $round)->await(30), "\n";
}
$gate->send(7);
echo $running->await(30), ' ', array_sum($pool->map(fn ($n) => square($n), range(1, 10))), "\n";
?>
--EXPECT--
bool(true)
500 0
500 1
500 4
500 9
49 385
