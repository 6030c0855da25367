--TEST--
report and compare read the log that the extension writes
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/cli.inc';
enter_scratch_directory();

file_put_contents('app.php', <<<'PHP'
    <?php
    $pool = new TaskPool\Pool(2);
    $task = new TaskPool\Task(fn (int $size) => str_repeat('x', $size), label: 'fill');
    TaskPool\await_all(array_map(fn () => $pool->submit($task, (int) $argv[1]), range(1, 20)));
    PHP);
passthru(php_with_extension() . ' -d taskpool.metrics_log=a app.php 1000');
passthru(php_with_extension() . ' -d taskpool.metrics_log=b app.php 100000');
taskpool('report a');
taskpool("compare a b | grep -E '^Pairs|resultBytes.* of '");
?>
--EXPECTF--
count %s
   20     20       0          0 %s fill
[0]
Pairs of tasks: 20
 bigger%wresultBytes %s 20 of 20  fill
[0]
