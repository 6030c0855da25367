--TEST--
The profiler gauge goes by distinct stacks, not by samples, and falls back
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/profile.inc';

$live = fn () => TaskPool\memory()['profiler']->live;
$pool = new TaskPool\Pool(1);
$rounds = rounds_for(0.1);
$before = $live();
$profiler = TaskPool\Profiler::start($pool, 0.001);
$pool->submit('light', $rounds)->await();
$early = $live();
expect_between('counted', $early - $before, 500, 65536);
$pool->submit('light', 15 * $rounds)->await();
expect_between('growth', $live() - $early, -2048, 2048);

$profile = $profiler->stop();
expect_between('samples', samples($profile), 500, INF);
$pool->close();
unset($profiler, $profile);
var_dump($live() - $before);
?>
--EXPECT--
counted: ok
growth: ok
samples: ok
int(0)
