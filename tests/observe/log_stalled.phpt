--TEST--
A log whose reader has stalled holds up no task, and loses only the lines that are counted as lost
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/observe.inc';

$path = temporary_folder() . '/pipe';
exec('mkfifo ' . escapeshellarg($path));
$reader = fopen($path, 'r+');
stream_set_blocking($reader, false);
ini_set('taskpool.metrics_log', $path);

// Long labels fill the pipe, and then the backlog, with few tasks.
$task = new Task('abs', label: str_repeat('x', 4000));
foreach ([100, 1500] as $count) {
    $pool = new Pool(2);
    for ($n = 0; $n < $count; $n++) {
        $pool->submit($task, $n)->onDone(fn () => null);
    }
    $left = $count;
    wait_until(function () use ($pool, &$left) {
        return ($left -= $pool->dispatch()) === 0;
    });
    $lost = samples()['log_lines_lost_total'];
    $text = '';
    wait_until(function () use ($reader, &$text, $count, $lost) {
        return substr_count($text .= stream_get_contents($reader), "\n") >= $count - $lost;
    });
    $records = array_filter(array_map(json_decode(...), explode("\n", $text)));
    echo $lost ? 'some' : 'none', ' lost, ', count(array_column($records, null, 'sequence')) + $lost, " in all\n";
}

$pool->map($task, range(1, 100));
show_thrown(fn () => $pool->submit(new Task('sleep', timeout: 0.01), 60)->await(30));
$pool->close(0.1);
var_dump(samples()['log_lines_lost_total'] > $lost);
?>
--EXPECTF--
none lost, 100 in all
some lost, 1500 in all
TaskPool\TaskTimeoutException: The task ran past its timeout%s
bool(true)
