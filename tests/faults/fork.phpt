--TEST--
After pcntl_fork() the child is refused the parent's pool but can make its own, and the parent's goes on
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!function_exists('pcntl_fork') || is_sanitized()) {
    exit('skip needs pcntl, and a sanitizer does not survive a fork beside threads');
}
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../stopping/stopping.inc';

function in_child(Closure $action)
{
    $child = pcntl_fork();
    if (!$child) {
        $action();
        exit(7);
    }
    pcntl_waitpid($child, $status);
    return pcntl_wifexited($status) ? 'status ' . pcntl_wexitstatus($status) : 'killed';
}

$pool = new Pool(1);
$gate = new Channel();
$ended = $pool->submit(fn () => 'ended before the fork');
$running = start($pool, fn (Channel $started) => [$started->send(true), $gate->recv()][1]);
$queued = $pool->submit(fn () => print("the queued task ran once\n"));

echo in_child(function () use ($pool, $gate, $ended, $running) {
    echo $ended->await(), "\n";
    show_thrown(fn () => $pool->submit('time'));
    show_thrown($running->await(...));
    show_thrown($running->cancel(...));
    show_thrown(fn () => $gate->send('from the child'));
    var_dump($pool->isClosed());
    $pool->cancel();
    echo (new Pool(1))->submit(fn () => 'a pool of its own')->await(30), "\n";
}), "\n";
$gate->send('from the parent');
$queued->await(30);
echo $running->await(), "\n";

$busy = array_map(fn ($n) => $pool->submit(fn () => strlen(str_repeat('x', $n))), range(1, 2000));
echo implode(', ', array_unique(array_map(fn () => in_child(fn () => null), range(1, 5)))), "\n";
echo array_sum(TaskPool\await_all($busy, 30)), "\n";

echo 'in a task: ', $pool->submit(fn () => in_child(fn () => null))->await(30), "\n";
echo $pool->submit(fn () => 'next task ran')->await(30), "\n";
?>
--EXPECT--
ended before the fork
TaskPool\ClosedException: The pool belongs to the process that forked this one
TaskPool\ClosedException: The pool belongs to the process that forked this one
TaskPool\ClosedException: The pool belongs to the process that forked this one
TaskPool\ClosedException: The channel belongs to the process that forked this one
bool(true)
a pool of its own
status 7
the queued task ran once
from the parent
status 7
2001000
in a task: status 7
next task ran
