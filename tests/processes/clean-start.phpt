--TEST--
A worker process has none of the submitter's connections, destructors, shutdown functions or buffers
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_dir('/proc/self')) {
    exit('skip needs /proc');
}
?>
--FILE--
<?php

require __DIR__ . '/processes.inc';

$file = fopen($path = temporary_folder() . '/held', 'w');
$before = open_files(getmypid());
[$near, $far] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
$ours = [$path, ...array_diff(open_files(getmypid()), $before)];
$guard = new OnDestruct(fn () => print("destructor\n"));
register_shutdown_function(fn () => print("shutdown function\n"));
ob_start();
echo "buffered\n";

$pool = process_pool();
foreach (['first', 'replacement'] as $worker) {
    [$pid, $state] = $pool->submit(fn () => [getmypid(), [isset($GLOBALS['guard']), ob_get_level()]])->await(30);
    echo "$worker: ", json_encode([$pid !== getmypid(), $state, array_intersect($ours, open_files($pid))]), "\n";
    outcome($pool->submit(fn () => exec('kill -9 ' . getmypid())));
}
outcome($pool->submit(fn () => exit(1)));

fclose($near);
stream_set_timeout($far, 30);
echo 'the peer sees the end: ', json_encode([fread($far, 1), feof($far)]), "\n";
$pool->close();
echo count($ours), ' ', $pool->stats()->backend->name, "\n";
?>
--EXPECT--
buffered
first: [true,[false,0],[]]
replacement: [true,[false,0],[]]
the peer sees the end: ["",true]
3 Processes
shutdown function
destructor
