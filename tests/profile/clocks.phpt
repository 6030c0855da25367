--TEST--
The wall clock counts a task's waiting, the CPU clock does not, and neither counts an idle worker
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/profile.inc';

use TaskPool\Clock;

function waits(int $rounds): float
{
    spin($rounds);
    $start = hrtime(true);
    usleep(300000);
    try {
        (new TaskPool\Channel())->recv(0.3);
    } catch (TaskPool\TimeoutException) {
    }
    return (hrtime(true) - $start) / 1e9;
}

foreach (Clock::cases() as $clock) {
    $pool = new TaskPool\Pool(1);
    $profiler = TaskPool\Profiler::start($pool, 0.01, $clock);
    $future = $pool->submit('waits', rounds_for(0.1));
    expect_between('the waits are not cut short', $future->await(), 0.6, INF);
    usleep(300000);
    $profile = $profiler->stop();
    $range = $clock === Clock::Wall ? [20, INF] : [0, 5];
    expect_between("$clock->name, sleeping", samples($profile, '/^waits;usleep$/'), ...$range);
    expect_between("$clock->name, receiving", samples($profile, '/^waits;TaskPool.Channel::recv$/'), ...$range);
    expect_between("$clock->name, in all", samples($profile), 3, $future->metrics()->wallTime / 0.01 + 10);
}
?>
--EXPECT--
the waits are not cut short: ok
Cpu, sleeping: ok
Cpu, receiving: ok
Cpu, in all: ok
the waits are not cut short: ok
Wall, sleeping: ok
Wall, receiving: ok
Wall, in all: ok
