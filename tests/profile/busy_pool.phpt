--TEST--
A profiler starts and stops, again and again, while tasks run
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/profile.inc';

function busy(TaskPool\Channel $started, TaskPool\Channel $stop): string
{
    $started->send(true);
    while (!$stop->isClosed()) {
        // Long beside isClosed(), which costs a worker process a round trip.
        spin(2000000);
    }
    return 'finished';
}

$pool = new TaskPool\Pool(2);
[$started, $stop] = [new TaskPool\Channel(), new TaskPool\Channel()];
$futures = [$pool->submit('busy', $started, $stop), $pool->submit('busy', $started, $stop)];
array_map(fn () => $started->recv(), $futures);

for ($i = 0; $i < 200; $i++) {
    $profiler = TaskPool\Profiler::start($pool, 0.001, TaskPool\Clock::cases()[$i % 2]);
    usleep($i % 5 * 500);
    if ($i % 3) {
        $profiler->stop();
    }
    unset($profiler);
}

$profiler = TaskPool\Profiler::start($pool, 0.001);
usleep(300000);
$profile = $profiler->stop();
$atStop = $profile->toFolded();
expect_share($profile, '/^busy;spin$/', 80, 100);
usleep(50000);
var_dump($profile->toFolded() === $atStop);
$stop->close();
echo implode(' ', TaskPool\await_all($futures)), "\n";
?>
--EXPECT--
/^busy;spin$/: ok
bool(true)
finished finished
