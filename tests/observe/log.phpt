--TEST--
taskpool.metrics_log gets one JSON line for each task that ran
--FILE--
<?php
use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/observe.inc';
setlocale(LC_ALL, 'de_DE.UTF-8', 'fr_FR.UTF-8');
chdir(temporary_folder());

ini_set('taskpool.metrics_log', 'first');
ini_set('taskpool.trace_allocations', '1');
$pool = new Pool(1);
$future = $pool->submit('str_repeat', 'x', 1000);
$future->await();
$line = read_log('first')[0];
echo implode(' ', array_keys($line)), "\n";
$differs = fn ($value, $name) => is_float($value) ? abs($value - $line[$name]) > 1e-9 : $value !== $line[$name];
check('as in Metrics', !array_filter($future->metrics()->jsonSerialize(), $differs, ARRAY_FILTER_USE_BOTH), $line);
check('this process', $line['pid'] === getmypid(), $line);

ini_set('taskpool.trace_allocations', '0');
$pool = new Pool(1);
show_thrown(fn () => $pool->submit('intdiv', 1, 0)->await());
$started = new Channel();
$running = $pool->submit(new Task(fn () => [$started->send(1), sleep(100)], label: 'stopped'));
$started->recv();
$running->cancel();
$pool->broadcast('time');
$pool->map('abs', [1, 2]);
$pool->close();
foreach (read_log('first') as $line) {
    echo "v$line[version] $line[pool].$line[sequence] $line[label] $line[outcome] $line[items] ",
        get_debug_type($line['frees']), "\n";
}

ini_set('taskpool.metrics_log', 'labels');
$pool = new Pool(1);
foreach ([...awkward_labels(), str_repeat('x', 5000)] as $label) {
    $pool->submit(new Task('time', label: $label))->await();
}
$labels = array_column(read_log('labels'), 'label');
echo strlen(array_pop($labels)), ' ', json_encode($labels), "\n";

ini_set('taskpool.metrics_log', 'busy');
$pool = new Pool(3);
TaskPool\await_all(array_map(fn () => $pool->submit('time'), range(1, 500)));
$sequences = array_column(read_log('busy'), 'sequence');
sort($sequences);
check('workers share a file', $sequences === range(1, 500), $sequences);
$pool->map('abs', range(1, 1000), 100);
$batches = array_column(array_slice(read_log('busy'), 500), 'items');
check('a batch is one line', array_sum($batches) === 1000 && count($batches) < 1000, $batches);
?>
--EXPECTF--
version pid pool sequence label outcome items worker queueTime wallTime waitTime cpuTime gcRuns gcTime %s freedBytes
as in Metrics
this process
DivisionByZeroError: Division by zero
v1 1.1 str_repeat completed 1 int
v1 2.1 intdiv failed 1 null
v1 2.2 stopped cancelled 1 null
v1 2.0 time completed 1 null
v1 2.3 abs completed 1 null
v1 2.4 abs completed 1 null
4096 ["","quote\" slash\\ line\n","nul\u0000 tab\t return\r","bad\ufffd\ufffd","%cs%cn","\u00e9\u20ac","} 1"]
workers share a file
a batch is one line
