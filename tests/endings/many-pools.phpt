--TEST--
1,000 pools made and dropped grow RSS by under 1 MB, and leave no thread or descriptor
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_dir('/proc/self') || is_sanitized()) {
    exit('skip needs /proc, and memory that is given back');
}
?>
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

function cycle(int $pools)
{
    for ($i = 0; $i < $pools; $i++) {
        (new TaskPool\Pool(1))->submit(fn () => $i)->await();
    }
    // A thread that has been joined can stay listed for a moment.
    wait_until(fn () => count(glob('/proc/self/task/*')) === 1);
    preg_match('/VmRSS:\s*(\d+)/', file_get_contents('/proc/self/status'), $match);
    return [$match[1] * 1024, count(scandir('/proc/self/fd')), TaskPool\memory()['total']->live];
}

$pools = uses_threads() || getenv('TASKPOOL_SOAK') ? 1000 : 20;
[$rss, $descriptors, $held] = cycle(10);
[$rss_after, $descriptors_after, $held_after] = cycle($pools);
echo $rss_after - $rss < 1 << 20 ? 'under 1 MB' : $rss_after - $rss, "\n";
var_dump($descriptors_after - $descriptors, $held_after - $held);
?>
--EXPECT--
under 1 MB
int(0)
int(0)
