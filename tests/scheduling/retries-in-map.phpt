--TEST--
A map retries only the items that ended their worker
--FILE--
<?php

use TaskPool\{Pool, Task};

require __DIR__ . '/../support/helpers.inc';

$folder = temporary_folder();
$kills = !uses_threads() && function_exists('posix_kill');
$task = new Task(static function (int $n) use ($folder, $kills) {
    file_put_contents("$folder/runs", "$n\n", FILE_APPEND);
    if ($n % 100 === 50 && !file_exists("$folder/$n")) {
        touch("$folder/$n");
        $kills ? posix_kill(getmypid(), 9) : exit(1);
    }
    return $n * $n;
}, retries: 1);

$pool = new Pool(2);
$squares = array_map(fn (int $n) => $n * $n, range(0, 599));
var_dump($pool->map($task, range(0, 299), batchSize: 50) === array_slice($squares, 0, 300));
$rest = (fn () => yield from range(300, 599))();
var_dump(iterator_to_array($pool->stream($task, $rest)) === array_slice($squares, 300));
$runs = array_count_values(file("$folder/runs", FILE_IGNORE_NEW_LINES));
ksort($runs);
echo json_encode(array_diff($runs, [1])), "\n";
$stats = $pool->stats();
echo "$stats->completed completed, $stats->failed failed, $stats->retries retries\n";

// Each worker retries its own part of a broadcast.
$dieOnce = static function () use ($folder) {
    $mark = "$folder/worker-" . TaskPool\worker_id();
    return file_exists($mark) ? TaskPool\worker_id() : touch($mark) && exit(1);
};
echo json_encode($pool->broadcast(new Task($dieOnce, retries: 1, backoff: 0.001))), "\n";
?>
--EXPECT--
bool(true)
bool(true)
{"50":2,"150":2,"250":2,"350":2,"450":2,"550":2}
600 completed, 0 failed, 6 retries
[0,1]
