--TEST--
$around may skip, repeat or keep its $task, and a bad $context or $around is an error that names it
--FILE--
<?php

use TaskPool\{Channel, Pool};

require __DIR__ . '/../pool/gate.inc';

final class Kept
{
    public static mixed $value = null;
}

function with_around(Closure $around)
{
    return new Pool(1, around: $around);
}

show(with_around(fn () => 'skipped')->map(fn () => exit(), [1, 2]));
show(with_around(fn ($task) => [$task(), $task('ignored')])->map(fn ($text) => $text .= '!', ['a', 'b']));
show(with_around(fn ($task) => $task->__invoke() + (clone $task)())->submit(fn () => 2)->await());

echo "-- kept\n";
foreach ([fn ($task) => $task, fn ($task) => clone $task] as $keep) {
    $pool = with_around(function ($task) use ($keep) {
        Kept::$value ??= $keep($task);
        return $task();
    });
    $pool->submit(fn () => 1)->await();
    show_thrown($pool->submit(fn () => (Kept::$value)())->await(...));
}

echo "-- suspended in a fiber\n";
$pool = with_around(fn ($task) => Kept::$value ? $task() : (Kept::$value = new Fiber($task))->start());
show($pool->submit(fn ($text) => $text . Fiber::suspend('paused'), str_repeat('a', 3))->await());
show($pool->submit(fn () => Kept::$value->resume('b') ?? Kept::$value->getReturn())->await());

echo "-- called after a fatal error\n";
$log = new Channel();
$pool = with_around(function ($task) use ($log) {
    register_shutdown_function(function () use ($task, $log) {
        try {
            $task();
        } catch (Error $error) {
            $log->send($error->getMessage());
        }
    });
    return $task();
});
show_thrown($pool->submit(fn () => ini_set('display_errors', '0') . eval('class Twice {} class Twice {}'))->await(...));
echo $log->recv(), "\n";

echo "-- bad options\n";
show_thrown(with_around(fn ($task) => $task)->submit(fn () => 1)->await(...));
show_thrown(fn () => new Pool(1, context: fn ($tenant) => $tenant));
show_thrown(fn () => new Pool(1, around: fn ($task, $context, $more) => 1));
$file = tmpfile();
show_thrown(fn () => new Pool(1, around: fn () => $file));
show_thrown(fn () => (new Pool(1, context: fn () => ['log' => $file]))->submit('time'));
show_thrown(fn () => (new Pool(1, context: fn () => throw new LogicException('no tenant')))->map('abs', [1]));
$pool = new Pool(1, context: fn () => $GLOBALS['pool']->submit('time'));
show_thrown(fn () => $pool->submit('time'));
$pool = new Pool(1, context: fn () => $GLOBALS['pool']->close());
show_thrown(fn () => $pool->submit('time'));
?>
--EXPECTF--
["skipped","skipped"]
[["a!","a!"],["b!","b!"]]
4
-- kept
Error: This $task cannot be called any more: the $around that got it has returned
Error: This $task cannot be called any more: the $around that got it has returned
-- suspended in a fiber
"paused"
"aaab"
-- called after a fatal error
TaskPool\WorkerError: Fatal error: Cannot %s Twice%s
This $task cannot be called any more: the $around that got it has returned
-- bad options
TaskPool\TransferError: $result cannot be transferred: function $task() is undefined on this side%s
ValueError: TaskPool\Pool::__construct(): Argument #%d ($context) is called with 0 arguments, but requires 1
ValueError: TaskPool\Pool::__construct(): Argument #%d ($around) is called with 2 arguments, but requires 3
TaskPool\TransferError: $file cannot be transferred: %s
TaskPool\TransferError: $context()['log'] %s
LogicException: no tenant
Error: A pool's $context cannot submit to that pool
TaskPool\ClosedException: The pool is closed
