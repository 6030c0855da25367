--TEST--
A task's set_time_limit() does not end a later task
--FILE--
<?php

$pool = new TaskPool\Pool(1, backend: TaskPool\Backend::Processes);
$pool->submit('set_time_limit', 1)->await();
echo $pool->submit(function () {
    $computed = fn () => getrusage()['ru_utime.tv_sec'] + getrusage()['ru_utime.tv_usec'] / 1e6;
    for ($until = $computed() + 1.1; $computed() < $until;) {
        md5(str_repeat('x', 1 << 16));
    }
    return 'ran to its end';
})->await(), "\n";
?>
--EXPECT--
ran to its end
