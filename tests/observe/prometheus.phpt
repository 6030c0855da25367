--TEST--
prometheus() counts tasks by label, and keeps its counters when pools go
--FILE--
<?php
use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/observe.inc';

function show(string $pattern)
{
    $samples = samples();
    foreach (preg_grep("/$pattern/", array_keys($samples)) as $name) {
        echo "$name $samples[$name]\n";
    }
}

$pool = new Pool(1);
$pool->map(new Task(fn ($number) => $number, label: 'batched'), range(1, 1000), 100);
$slow = new Task(fn ($size) => usleep(11000) ?? strlen($GLOBALS['kept'] = str_repeat('x', $size)), label: 'slow');
$pool->submit($slow, 2 << 20)->await();
show_thrown(fn () => $pool->submit(new Task(fn () => throw new Error('no'), label: 'failing'))->await());
[$started, $gate] = [new Channel(), new Channel()];
$pool->submit(new Task(fn () => [$started->send(1), $gate->recv()], label: 'gated'));
$started->recv();
$pool->submit(new Task('time', label: 'never'))->cancel();
$pool->submit(new Task('time', label: 'gated'));
show('^(pools|workers|tasks_)');

$gate->send(1);
wait_until(fn () => $pool->stats()->completed === 1003);
$pool->reload();
wait_until(fn () => $pool->stats()->restarts === 1);
$pool->close();
unset($pool);
echo "-- gone\n";
show('^(pools|worker|tasks_)|duration_seconds_count|peak_bytes_bucket.*slow|duration.*slow.*"(0.01|.Inf)"');
$samples = samples();
check('time adds up', $samples['task_duration_seconds_sum{label="slow"}'] >= 0.011, $samples);
check('sleep is no CPU', $samples['task_cpu_seconds_total{label="slow"}']
    <= $samples['task_duration_seconds_sum{label="slow"}'] - 0.005, $samples);
check('gauges', count(preg_grep('/^native_mem_(live|avg|max|used|wasted)_bytes/', array_keys($samples)))
    === 5 * count(TaskPool\memory()), $samples);

echo "-- a second pool adds to the first, and labels are bounded\n";
$pool = new Pool(1);
$pool->submit(new Task('time', label: 'slow'))->await();
TaskPool\await_all(array_map(fn ($number) => $pool->submit(new Task('time', label: "id $number")), range(1, 300)));
$pool->submit('time')->await();
show('duration_seconds_count.*"(slow|time|.other.)"');
echo count(preg_grep('/^task_cpu/', array_keys(samples()))), " labels\n";
?>
--EXPECT--
Error: no
pools 1
workers 1
tasks_pending 1
tasks_running 1
tasks_completed_total 1001
tasks_failed_total 1
tasks_cancelled_total 1
-- gone
pools 0
workers 0
tasks_pending 0
tasks_running 0
tasks_completed_total 1003
tasks_failed_total 1
tasks_cancelled_total 1
worker_restarts_total 1
task_duration_seconds_count{label="batched"} 1000
task_duration_seconds_bucket{label="slow",le="0.01"} 0
task_duration_seconds_bucket{label="slow",le="+Inf"} 1
task_duration_seconds_count{label="slow"} 1
task_duration_seconds_count{label="failing"} 1
task_duration_seconds_count{label="gated"} 2
task_peak_bytes_bucket{label="slow",le="16384"} 0
task_peak_bytes_bucket{label="slow",le="131072"} 0
task_peak_bytes_bucket{label="slow",le="1048576"} 0
task_peak_bytes_bucket{label="slow",le="8388608"} 1
task_peak_bytes_bucket{label="slow",le="67108864"} 1
task_peak_bytes_bucket{label="slow",le="536870912"} 1
task_peak_bytes_bucket{label="slow",le="+Inf"} 1
time adds up
sleep is no CPU
gauges
-- a second pool adds to the first, and labels are bounded
task_duration_seconds_count{label="(other)"} 205
task_duration_seconds_count{label="slow"} 2
task_duration_seconds_count{label="time"} 1
101 labels
