--TEST--
Forked workers have their own seeds, sessions and descriptors, and nothing is left of them
--SKIPIF--
<?php

require __DIR__ . '/template.inc';

skip_without_templates();
is_thread_sanitized() && exit('skip under ThreadSanitizer a forked process does not handle SIGTERM');
?>
--FILE--
<?php

require __DIR__ . '/template.inc';

$pool = process_pool(4);
echo origins($pool), "\n", origins(process_pool(1)), "\n";

$draws = $pool->broadcast(fn () => [
    'mt_rand' => mt_rand() . mt_rand(),
    'uniqid' => substr(uniqid('', true), 13),
    'str_shuffle' => str_shuffle('abcdefghijklmnopqrstuvwxyz'),
    'random_bytes' => random_bytes(16),
    'session' => explode(' ', file_get_contents('/proc/self/stat'))[5],
]);
foreach (array_keys($draws[0]) as $name) {
    echo "$name: ", count(array_unique(array_column($draws, $name))), "\n";
}

$pids = $pool->broadcast('getmypid');
$template = parent_of($pids[0]);
$own = fn ($pid) => preg_grep('/^socket:|memfd:taskpool/', array_diff_key(open_files($pid), [0, 1, 2]));
$held = array_merge(array_unique($own($template)), ...array_map($own, $pids));
echo 'shared descriptors: ', count($held) - count(array_unique($held)), "\n";

// A replacement follows the script as it is now, not as it was when the template started.
chdir($folder = realpath(temporary_folder()));
putenv('TEMPLATE_TEST=later');
echo kill_a_worker($pool, 'TERM'), "\n";
$states = $pool->broadcast(fn () => [getcwd() === $folder, getenv('TEMPLATE_TEST'), getenv('TASKPOOL_WORKER')]);
echo implode(' ', array_unique(array_map('json_encode', $states))), "\n", origins($pool), "\n";

$all = [$template, ...$pids, ...$pool->broadcast('getmypid')];
$pool->close();
echo json_encode(array_filter($all, fn ($pid) => file_exists("/proc/$pid"))), "\n";
?>
--EXPECT--
forked forked forked forked
spawned
mt_rand: 4
uniqid: 4
str_shuffle: 4
random_bytes: 4
session: 4
shared descriptors: 0
The worker process was killed by signal 15 (SIGTERM)
[true,"later",false]
forked forked forked forked
[]
