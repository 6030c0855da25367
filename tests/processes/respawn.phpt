--TEST--
A worker process that cannot be started fails no task while another is healthy, and is tried again with a backoff
--FILE--
<?php

use TaskPool\WorkerError;

use function TaskPool\await_all;

require __DIR__ . '/processes.inc';

if (!isset($argv[1])) {
    $folder = temporary_folder();
    $php = escapeshellarg(PHP_BINARY);
    $script = "#!/bin/sh\n[ -e '$folder/down' ] || exec $php \"\$@\"\necho >>'$folder/tries'\nexit 3\n";
    file_put_contents("$folder/php", $script);
    chmod("$folder/php", 0700);
    passthru(php_command('-d', "taskpool.php_binary=$folder/php", __FILE__, $folder));
    exit;
}

function can_broadcast(TaskPool\Pool $pool)
{
    try {
        return (bool) $pool->broadcast('time');
    } catch (WorkerError) {
        return false;
    }
}

$down = "$argv[1]/down";
$pool = process_pool(2);
[$first, $second] = $pool->broadcast('getmypid');
touch($down);
$since = microtime(true);

// Frozen first, so that it dies with a task that it has not begun.
exec("kill -STOP $first");
$futures = array_map(fn () => $pool->submit(fn () => usleep(1000) ?? getmypid()), range(1, 20));
exec("kill -KILL $first");
var_dump(array_unique(await_all($futures, 30)) === [$second]);

show_thrown(fn () => $pool->broadcast('time'));
echo array_sum($pool->map('abs', range(1, 100), batchSize: 1)), "\n";
$attempts = strlen(file_get_contents("$argv[1]/tries"));
var_dump($attempts >= 3 && $attempts <= 10 + microtime(true) - $since);

unlink($down);
wait_until(fn () => can_broadcast($pool));
echo "both work again, without a reload\n";
?>
--EXPECTF--
bool(true)
TaskPool\WorkerError: The worker process exited with status 3 before it could take a task; it runs %s
5050
bool(true)
both work again, without a reload
