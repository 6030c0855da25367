--TEST--
A killed client's tasks stop, and those of a dropped pool run on and have their failures logged
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/served.inc';

$server = new Server(2);
$folder = $server->folder;

$killed = $server->client('$folder = __DIR__;
    foreach (["busy" => "abs", "asleep" => "sleep"] as $name => $call) {
        $futures[] = $pool->submit(function () use ($folder, $name, $call) {
            try {
                for (touch("$folder/$name"); true; $call(60));
            } finally {
                touch("$folder/$name-stopped");
            }
        });
    }
    $futures[] = $pool->submit("touch", "$folder/queued");
    sleep(60);');
echo wait_for_file("$folder/busy"), ' ', wait_for_file("$folder/asleep"), "\n";
$killed->signal(9);
echo wait_for_file("$folder/busy-stopped"), ' ', wait_for_file("$folder/asleep-stopped"), "\n";

$pool = Pool::connect($server->address);
$gate = $pool->submit('wait_for_file', "$folder/dropped");
$pool->submit(fn ($found) => throw new LogicException("$found after the drop"), $gate);
unset($gate, $pool);
touch("$folder/dropped");
echo $server->process->line(), "\n";

echo $server->client('$folder = __DIR__;
    $pool->submit(function () use ($folder) {
        for (; !file_exists("$folder/ended"); usleep(1000));
        echo "output\n";
        throw new LogicException("after the script");
    });')->finish(), "\n";
touch("$folder/ended");
echo $server->stop(), ' ', json_encode(file_exists("$folder/queued")), "\n";
?>
--EXPECTF--
found found
found found
taskpool: a task whose client had dropped its pool (%s) failed: LogicException: found after the drop in %s
status 0
output | taskpool: a task whose client had dropped its pool (%s) failed: LogicException: after the script in %s | status 0 false
