--TEST--
The queue is shared and first in, first out; queueSize makes submit() wait and trySubmit() refuse
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/gate.inc';

$pool = new Pool(1, queueSize: 2);
$log = new Channel();
$gate = occupy($pool);
$first = $pool->trySubmit($log->send(...), 1);
$pool->submit($log->send(...), 2);
show([$first->isDone(), $pool->trySubmit($log->send(...), 'refused')]);
show_thrown(fn () => $first->await(0));
show_counts($pool);

$opener = new Pool(1);
$opener->submit(function () use ($gate) {
    usleep(20_000);
    $gate->close();
});
$last = $pool->submit($log->send(...), 3);
echo 'submit() returned after there was room: ', json_encode($gate->isClosed()), "\n";
$last->await();
show([$log->recv(), $log->recv(), $log->recv(), count($log), $first->isDone()]);

$pool = new Pool(2);
$gate = occupy($pool);
show(TaskPool\await_all(array_map(fn ($number) => $pool->submit('abs', -$number), range(1, 5))));
$gate->close();
?>
--EXPECTF--
[false,null]
TaskPool\TimeoutException: %s
pending 2, running 1, completed 0, failed 0, cancelled 0
submit() returned after there was room: true
[1,2,3,0,true]
[1,2,3,4,5]
