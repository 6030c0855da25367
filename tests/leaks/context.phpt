--TEST--
$context, $around and Local::reset() leak nothing
--FILE--
<?php

use TaskPool\{Channel, Local, Pool};

require __DIR__ . '/harness.inc';

function with_hooks(?Closure $around = null)
{
    $context = fn () => (object) ['name' => str_repeat('t', 300), 'log' => new Channel(), 'format' => fn () => 1];
    return new Pool(1, context: $context, around: $around ?? fn ($task, $context) => $task());
}

check_shape('submit', fn ($pool) => $pool->submit(fn ($list) => $list, [1, 'two'])->await(), with_hooks());
check_shape('map', fn ($pool) => $pool->map('strrev', ['ab', 'cd', 'ef']), with_hooks(), 300);
$fail = fn () => throw new DomainException();
check_shape('failure', fn ($pool) => expect_thrown('DomainException', $pool->submit($fail)->await(...)), with_hooks());
$started = new Channel();
check_shape('stop', function ($pool) use ($started) {
    $future = $pool->submit(fn () => $started->send(1) . sleep(100));
    $started->recv();
    $future->cancel();
}, with_hooks(), 100);
check_shape('kept $task', fn ($pool) => $pool->submit('time')->await(), with_hooks(function ($task) {
    $GLOBALS['last'] = $task;
    return $task() + $task();
}));
$refusing = new Pool(1, context: fn () => [new Channel(), STDIN]);
/* No task ever reaches its worker, which must not be starting while the gauges are read. */
$refusing->reload(wait: true);
check_shape('refused context', fn () => expect_thrown('TaskPool\TransferError', fn () => $refusing->submit('time')));
$local = new Local(fn () => new ArrayObject(range(1, 10)));
check_task('Local::reset()', fn () => count($local->get()) . $local->reset());
?>
--EXPECT--
submit: steady
map: steady
failure: steady
stop: steady
kept $task: steady
refused context: steady
Local::reset(): steady
