--TEST--
taskpool serve takes a file or options and sets its socket's mode, and taskpool status prints metrics
--EXTENSIONS--
posix
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/served.inc';

$server = new Server('3, bootstrap: fn () => define("GREETING", "hello")');
$folder = $server->folder;
$pool = Pool::connect($server->address);
printf("%o %d ", fileperms("$folder/pool.sock") & 0777, $pool->stats()->workers);
echo $pool->submit('constant', 'GREETING')->await(), "\n";
$metrics = explode(' | ', $server->command('status', '--prometheus')->finish());
echo implode("\n", preg_grep('/^(taskpool_served|taskpool_tasks_completed|status)/', $metrics)), "\n";
echo $server->stop(), ' ', json_encode(file_exists("$folder/pool.sock")), "\n";
echo $server->command('status')->finish(), "\n";

// Only root can give a file to a group of which it is no member.
$group = posix_geteuid() ? max([posix_getegid(), ...posix_getgroups()]) : 1;
$name = posix_getgrgid($group)['name'] ?? $group;
file_put_contents("$folder/boot.php", '<?php const GREETING = "hi";');
$address = "$server->address?mode=0660&group=$name";
$open = taskpool('serve', '--workers', '4', '--min-workers', '1', '--bootstrap', "$folder/boot.php", $address);
wait_until(fn () => @stream_socket_client($server->address));
clearstatcache();
printf("%o %s ", fileperms("$folder/pool.sock") & 0777, json_encode(filegroup("$folder/pool.sock") === $group));
echo $server->status('workers'), ' ', Pool::connect($address)->submit('constant', 'GREETING')->await(), "\n";
$open->signal(2);
echo $open->finish(), "\n";

file_put_contents("$folder/nothing.php", '<?php return 1;');
foreach (
    [
        [$server->address, "$folder/nothing.php"],
        [$server->address, "$folder/missing.php"],
        ['--workers', '1', $server->address, "$folder/pool.php"],
        ['--workers', '1', "$server->address?group=no-such-group"],
        ['--workers', '1', "$server->address?mode=rw"],
        ['--workers', '1', "unix://$folder/pool.php"],
        ['--workers', '1', "unix://$folder/missing/pool.sock"],
    ] as $words
) {
    echo str_replace($folder, '', taskpool('serve', ...$words)->finish()), "\n";
}
?>
--EXPECTF--
600 3 hello
taskpool_tasks_completed_total%s1
taskpool_served_clients 1
taskpool_served_queued 0
status 0
status 0 false
taskpool: cannot connect to unix://%s/pool.sock: No such file or directory | status 1
660 true 1 hi
status 0
taskpool: /nothing.php must return a TaskPool\Pool | status 1
taskpool: cannot read '/missing.php': No such file or directory | status 1
taskpool: give either FILE or options, since FILE makes the pool | Try 'taskpool serve --help'. | status 2
taskpool: Cannot serve unix:///pool.sock: its group does not exist | status 1
taskpool: %s can have only the options mode and group, as in ?mode=0660&group=www-data | %s | status 2
taskpool: Cannot serve unix:///pool.php: the file exists, and is not a socket | status 1
taskpool: Cannot serve unix:///missing/pool.sock: No such file or directory | status 1
