--TEST--
prometheus() passes promtool, whatever the labels
--SKIPIF--
<?php
if (!shell_exec('command -v promtool')) {
    exit('skip promtool is not installed');
}
?>
--FILE--
<?php
require __DIR__ . '/observe.inc';

function promtool(string $text)
{
    $input = popen('promtool check metrics 2>&1', 'w');
    fwrite($input, $text);
    echo 'status ', pclose($input), "\n";
}

promtool(TaskPool\prometheus());
$pool = new TaskPool\Pool(2);
foreach ([...awkward_labels(), str_repeat('€', 1000), str_repeat('€', 1001)] as $label) {
    $pool->broadcast(new TaskPool\Task('time', label: $label));
}
promtool(TaskPool\prometheus());
echo samples()['task_queue_seconds_count{label="quote\" slash\\\\ line\n"}'], "\n";
echo samples()["task_queue_seconds_count{label=\"bad\u{fffd}\u{fffd}\"}"], "\n";
echo samples()['task_queue_seconds_count{label="' . str_repeat('€', 85) . "\u{fffd}\"}"], "\n";
?>
--EXPECT--
status 0
status 0
2
2
4
