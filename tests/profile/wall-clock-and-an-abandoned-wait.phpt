--TEST--
Wall-clock samples do not hide that nobody is left to serve a channel
--FILE--
<?php

$pool = new TaskPool\Pool(1);
$profiler = TaskPool\Profiler::start($pool, 0.01, TaskPool\Clock::Wall);
$future = $pool->submit(function (TaskPool\Channel $silent) {
    usleep(150_000);
    try {
        $silent->recv();
    } catch (TaskPool\ClosedException) {
        return 'closed';
    }
}, new TaskPool\Channel());
$pool->close();
echo $future->await(), "\n";
?>
--EXPECT--
closed
