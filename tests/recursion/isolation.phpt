--TEST--
A task that runs in place has its own output, metrics and fibers, and its parent's context
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/../support/helpers.inc';

$pool = new Pool(1);
$parent = $pool->submit(new Task(function () use ($pool) {
    echo 'before ';
    ob_start(fn ($text) => strtoupper($text));
    $captured = $pool->submit(new Task(fn () => print('captured'), captureOutput: true));
    $captured->await();
    $pool->submit(fn () => print("printed at once\n"))->await();
    echo 'after';
    return $captured->output();
}, captureOutput: true));
echo $parent->await(), ' | ', $parent->output(), "\n";

$parent = $pool->submit(function () use ($pool) {
    strlen(str_repeat('x', random_int(4_000_000, 4_000_000)));
    $child = $pool->submit(new Task('usleep', label: 'child'), 100_000);
    $child->await();
    return [$child->metrics()->label, $child->metrics()->wallTime > 0.09, $child->metrics()->peakBytes < 1_000_000];
});
echo json_encode([$parent->await(), $parent->metrics()->waitTime > 0.09]), "\n";
echo json_encode(is_sanitized() || $parent->metrics()->peakBytes > 4_000_000), "\n";

echo $pool->submit(function () use ($pool) {
    $fiber = new Fiber(fn () => show_thrown($pool->submit(fn () => Fiber::suspend())->await(...)));
    $fiber->start();
    return $fiber->isTerminated() ? "the fiber went on\n" : "the child suspended it\n";
})->await();

/* The children meet, so one runs in place and one on the other worker. */
$tenant = 'a';
$around = function ($task, $context) {
    $GLOBALS['tenants'][] = $context;
    try {
        return $task();
    } finally {
        $GLOBALS['tenants'] = [];
    }
};
$pool = new Pool(2, context: function () use (&$tenant) {
    return $tenant;
}, around: $around);
foreach (['a', 'b'] as $tenant) {
    echo json_encode($pool->submit(function () use ($pool) {
        $meeting = new Channel(0);
        return TaskPool\await_all([
            $pool->submit(fn () => [$meeting->send(1), $GLOBALS['tenants']][1]),
            $pool->submit(fn () => [$meeting->recv(), $GLOBALS['tenants']][1]),
        ]);
    })->await()), "\n";
}

/* A child that waits for its parent must not be run in place while the parent waits for another. */
$pool = new Pool(2);
echo $pool->submit(function () use ($pool) {
    [$started, $values] = [new Channel(), new Channel()];
    $slow = $pool->submit(fn () => [$started->send(1), usleep(50_000), 'passed on'][2]);
    $started->recv();
    $consumer = $pool->submit(fn () => $values->recv());
    $values->send($slow->await());
    return $consumer->await();
})->await(), "\n";

/* Any other child is, or a merge sort would leave this worker idle. */
$flag = temporary_folder() . '/flag';
echo $pool->submit(function () use ($pool, $flag) {
    $started = new Channel();
    $first = $pool->submit(fn () => [$started->send(1), wait_until(fn () => file_exists($flag))]);
    $started->recv();
    $pool->submit('touch', $flag);
    $first->await();
    return "the second child ran meanwhile\n";
})->await();
?>
--EXPECTF--
printed at once
captured | before AFTER
[["child",true,true],true]
true
FiberError: Cannot suspend outside of %Sfiber
the fiber went on
[["a"],["a"]]
[["b"],["b"]]
passed on
the second child ran meanwhile
