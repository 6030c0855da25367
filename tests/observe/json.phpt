--TEST--
json_encode() takes every record
--FILE--
<?php

$pool = new TaskPool\Pool(1);
$future = $pool->submit(new TaskPool\Task('time', label: "caf\xe9"));
$future->await();
$through_json = fn (mixed $record) => json_decode(json_encode($record, JSON_THROW_ON_ERROR), true);

var_dump($through_json(clone $pool->stats()) === ['backend' => $pool->stats()->backend->name] + (array) $pool->stats());
echo $through_json($future->metrics())['label'], "\n";
echo implode(' ', array_keys($through_json(TaskPool\memory())['total'])), "\n";
$report = TaskPool\check_leaks(fn () => $GLOBALS["caf\xe9"][] = str_repeat('x', 100) . mt_rand(), warmup: 5, window: 50);
var_dump($through_json($report)['holders'] === $report->holders, $report->leaks);
?>
--EXPECT--
bool(true)
caf�
live average max used wasted
bool(true)
bool(true)
