--TEST--
json_encode() takes every record
--FILE--
<?php

$pool = new TaskPool\Pool(1);
$future = $pool->submit(new TaskPool\Task('time', label: "caf\xe9"));
$future->await();
$through_json = fn (mixed $record) => json_decode(json_encode($record, JSON_THROW_ON_ERROR), true);

$stats = $pool->stats();
var_dump($through_json($stats) === ['backend' => $stats->backend->name] + (array) $stats);
var_dump(json_encode(clone $stats) === json_encode($stats));
echo $through_json($future->metrics())['label'], "\n";
echo implode(' ', array_keys($through_json(TaskPool\memory())['total'])), "\n";
$report = TaskPool\check_leaks(fn () => $GLOBALS["caf\xe9"][] = random_bytes(100), warmup: 5, window: 50);
var_dump($through_json($report)['holders'] === $report->holders, $report->leaks);
?>
--EXPECT--
bool(true)
bool(true)
caf�
live average max used wasted
bool(true)
bool(true)
