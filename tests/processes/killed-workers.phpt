--TEST--
A killed worker is a WorkerError that names the signal, and harms no other task or channel
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_dir('/proc/self')) {
    exit('skip needs /proc');
}
?>
--ENV--
ASAN_OPTIONS=handle_segv=0
--FILE--
<?php

use TaskPool\Channel;

use function TaskPool\await_all;

require __DIR__ . '/processes.inc';

$pool = process_pool(2);
[$gate, $pids, $values, $rendezvous] = [new Channel(), new Channel(), new Channel(), new Channel(0)];
$bystander = start($pool, fn (Channel $started) => $started->send(true) ?? $gate->recv());
$victims = [
    ['SEGV', fn () => spin()],
    ['KILL', fn () => $values->recv()],
    ['KILL', fn () => $rendezvous->send('from the dead')],
];
foreach ($victims as $index => [$signal, $work]) {
    $victim = $pool->submit(function () use ($pids, $work) {
        function_exists('posix_setrlimit') && posix_setrlimit(POSIX_RLIMIT_CORE, 0, 0);
        $pids->send(getmypid());
        $work();
    });
    $queued = $pool->submit(fn () => 'queued task ran');
    $pid = $pids->recv(30);
    $index === 2 && TaskPool\select([$rendezvous], 30);
    exec("kill -$signal $pid");
    show_thrown(fn () => $victim->await(30));
    echo $queued->await(30), ', ', file_exists("/proc/$pid") ? 'zombie' : 'reaped', "\n";
}
$values->send('not taken by the dead');
echo $values->recv(0), "\n";
show_thrown(fn () => $rendezvous->recv(0));
$gate->send('bystander unharmed');
echo $bystander->await(30), ', ', $pool->stats()->restarts, " restarts\n";

$idle = $pool->broadcast('getmypid');
exec('kill -KILL ' . implode(' ', $idle));
wait_until(fn () => has_ended($idle[0]) && has_ended($idle[1]));
$futures = array_map(fn ($n) => $pool->submit('abs', $n), range(1, 10));
echo 'killed while idle: ', array_sum(await_all($futures, 30)), "\n";

$last = $pool->broadcast('getmypid');
$pool->close();
echo json_encode(array_map(fn ($pid) => file_exists("/proc/$pid"), [...$idle, ...$last])), "\n";
?>
--EXPECTF--
TaskPool\WorkerError: The worker process %sSIGSEGV%S
queued task ran, reaped
TaskPool\WorkerError: The worker process %sSIGKILL%S
queued task ran, reaped
TaskPool\WorkerError: The worker process %sSIGKILL%S
queued task ran, reaped
not taken by the dead
TaskPool\TimeoutException: The wait timed out
bystander unharmed, 3 restarts
killed while idle: 55
[false,false,false,false]
