--TEST--
Suspended, cancelled and abandoned fibers do not leak
--SKIPIF--
<?php

require __DIR__ . '/../support/needs-libraries.inc';
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/harness.inc';
require __DIR__ . '/../support/manual-waiter.inc';
require __DIR__ . '/../../bridges/vendor/autoload.php';

$revolt = new TaskPool\Revolt\Waiter();
$gate = new Channel();
$task = fn () => $gate->recv();

TaskPool\set_waiter($revolt);
check_shape('suspended', function (Pool $pool) use ($task, $gate) {
    Revolt\EventLoop::queue($gate->send(...), [1]);
    Amp\async(fn () => $pool->submit($task)->await(600))->await();
}, window: 300);
check_shape('timed out', function () use ($gate) {
    expect_thrown(TaskPool\TimeoutException::class, fn () => $gate->recv(0.00005));
}, window: 300);

$endings = [
    'cancelled' => fn (Fiber $fiber) => expect_thrown('Exception', fn () => $fiber->throw(new Exception())),
    'abandoned' => fn (Fiber $fiber) => $fiber->isSuspended() || throw new LogicException('It did not wait'),
];
foreach ($endings as $name => $end) {
    check_shape($name, function (Pool $pool) use ($task, $gate, $end) {
        TaskPool\set_waiter(new ManualWaiter());
        $future = $pool->submit($task);
        $end(start_fiber(fn () => $future->await()));
        $end(start_fiber(fn () => TaskPool\as_completed([$future])->current()));
        $end(start_fiber(fn () => TaskPool\select([$future, new Channel()])));
        $end(start_fiber(fn () => $pool->map('abs', [1, 2, 3])));
        $end(start_fiber(fn () => (new Channel(0))->send([str_repeat('x', 100)])));
        TaskPool\set_waiter(null);
        $gate->send(1);
        $future->await();
    }, window: 300);
}
?>
--EXPECT--
suspended: steady
timed out: steady
cancelled: steady
abandoned: steady
