--TEST--
taskpool profile covers every pool of a script, however the script ends
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/cli.inc';
enter_scratch_directory();

file_put_contents('app.php', <<<'PHP'
    <?php
    function awaited() { usleep(100000); }
    function drained() { usleep(100000); }
    (new TaskPool\Pool(1))->submit('awaited')->await();
    $pool = new TaskPool\Pool(1);
    chdir('/');
    if ($argv[1] === 'throw') {
        ini_set('display_errors', '0');
        ini_set('log_errors', '0');
        throw new Exception();
    }
    $pool->submit('drained');
    if ($argv[1] === 'exit') {
        exit(7);
    }
    PHP);
foreach (['return', 'exit', 'throw'] as $ending) {
    taskpool("profile --clock wall --period 0.002 --format folded --output $ending app.php $ending");
    preg_match_all('/^(\w+);usleep \d\d+$/m', file_get_contents($ending), $tasks);
    echo implode(' ', $tasks[1]), "\n";
}
taskpool("profile --clock wall --format folded --output - app.php return | grep -c ';usleep '");
taskpool('profile app.php return && gzip -t profile.pb.gz');
taskpool('profile missing.php');
?>
--EXPECT--
[0]
awaited drained
[7]
awaited drained
[255]
awaited
2
[0]
[0]
stderr: taskpool: cannot read 'missing.php': No such file or directory
[1]
