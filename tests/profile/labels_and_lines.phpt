--TEST--
Samples carry the task's label, the worker, and each frame's file and line
--EXTENSIONS--
taskpool
--SKIPIF--
<?php require __DIR__ . '/needs_go.inc'; ?>
--FILE--
<?php
require __DIR__ . '/profile.inc';

function caller(TaskPool\Channel $arrived, TaskPool\Channel $go, int $rounds): void
{
    $arrived->send(true);
    $go->recv();
    spin($rounds);
}
$callLine = __LINE__ - 2;

$pool = new TaskPool\Pool(2);
$profiler = TaskPool\Profiler::start($pool, 0.001);
[$arrived, $go, $rounds] = [new TaskPool\Channel(), new TaskPool\Channel(), rounds_for(0.2)];
$futures = [
    $pool->submit(new TaskPool\Task('caller', label: 'first; "one"'), $arrived, $go, $rounds),
    $pool->submit('caller', $arrived, $go, $rounds),
];
array_map(fn () => $arrived->recv(), $futures);
array_map(fn () => $go->send(true), $futures);
TaskPool\await_all($futures);
$raw = go_pprof($profiler->stop(), '-raw');

$inSpin = (new ReflectionFunction('spin'))->getStartLine() + 2;
$parts = ['task:[first; "one"]', 'task:[caller]', 'worker:[0]', 'worker:[1]', 'Period: 1000000'];
$parts[] = ' caller ' . __FILE__ . ":$callLine";
foreach ($parts as $part) {
    var_dump(str_contains($raw, $part));
}
var_dump(preg_match("~ spin \S+/profile.inc:($inSpin|" . ($inSpin + 1) . ')\b~', $raw));
?>
--EXPECT--
bool(true)
bool(true)
bool(true)
bool(true)
bool(true)
bool(true)
int(1)
