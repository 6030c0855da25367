--TEST--
A template that is frozen or killed costs no task, and none outlives its submitter
--SKIPIF--
<?php

require __DIR__ . '/template.inc';

skip_without_templates();
if (!extension_loaded('pcntl')) {
    exit('skip needs pcntl');
}
?>
--FILE--
<?php

use TaskPool\Channel;

require __DIR__ . '/template.inc';

if (isset($argv[1])) {
    $pids = ($pool = process_pool(2))->broadcast('getmypid');
    echo json_encode([parent_of($pids[0]), ...$pids]), "\n";
    sleep(50);
}

$pool = process_pool(2);
$template = parent_of($pool->submit('getmypid')->await(30));
show_thrown(fn () => $pool->submit(fn () => pcntl_exec('/bin/sh', ['-c', 'exec sleep 50']))->await(30));

exec("kill -STOP $template");
echo 'frozen: ', kill_a_worker($pool), ', ', origins($pool), "\n";

$gate = new Channel();
$bystander = start($pool, fn (Channel $started) => $started->send(true) ?? $gate->recv());
exec("kill -KILL $template");
wait_until(fn () => !file_exists("/proc/$template"));
echo 'killed: ', kill_a_worker($pool), "\n";
$gate->send('bystander unharmed');
echo $bystander->await(30), ', ', origins($pool), "\n";
$pids = $pool->broadcast('getmypid');
$pool->close();
wait_until(fn () => array_filter($pids, has_ended(...)) === $pids);

$submitter = Child::ofThisTest('submitter');
$pids = json_decode($submitter->line());
$submitter->signal(9);
wait_until(fn () => array_filter($pids, has_ended(...)) === $pids);
echo $submitter->finish(), "\n";

pcntl_signal(SIGCHLD, SIG_IGN);
echo 'with SIGCHLD ignored: ', kill_a_worker(process_pool(2)), "\n";
?>
--EXPECTF--
TaskPool\WorkerError: The worker process was killed by signal 9 (SIGKILL) [task: %s]
frozen: The worker process was killed by signal 9 (SIGKILL), forked forked
killed: The worker process ended, and its status was lost with the process that had forked it
bystander unharmed, forked spawned
status 9
with SIGCHLD ignored: The worker process was killed by signal 9 (SIGKILL)
