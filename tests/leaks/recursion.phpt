--TEST--
Tasks that use their own pool leak nothing
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/harness.inc';

function check_inside(string $name, Closure $task, int $workers = 1, int $window = 500)
{
    $pool = new Pool($workers);
    /* One worker may take every task for a long time, and the other's first would then look like a leak. */
    for ($i = 0; $i < 10; $i++) {
        $pool->broadcast($task, $pool);
    }
    check_shape($name, fn () => $pool->submit($task, $pool)->await(), $pool, $window);
}

class Temporary
{
    public function __destruct()
    {
    }
}

$awaited = fn ($pool) => $pool->submit(fn ($list) => $pool->submit('count', $list)->await(), [1, 'two'])->await();
check_inside('in place', $awaited);
check_inside('two workers', fn ($pool) => $pool->map('strrev', ['ab', 'cd', 'ef']), 2);
check_inside('dropped', fn ($pool) => (bool) $pool->submit(fn ($channel) => $channel, new Channel()));
check_shape('with originals', function (Pool $pool) {
    $pool->submit(fn () => (bool) $pool->submit('is_object', new Temporary()))->await();
    /* A worker process hears of that subtask's end at some later time, and at the latest when it awaits another. */
    $pool->submit(fn () => $pool->submit('time')->await())->await();
}, window: 500);
check_inside('input', fn ($pool) => $pool->submit('strlen', $pool->submit('strrev', 'ab'))->await());
$fail = fn () => throw new DomainException();
check_inside('child fails', fn ($pool) => (bool) expect_thrown('DomainException', $pool->submit($fail)->await(...)));
check_inside('child times out', function ($pool) {
    $child = $pool->submit(new Task('sleep', timeout: 0.001), 100);
    expect_thrown('TaskPool\TaskTimeoutException', $child->await(...));
}, 1, 100);
check_shape('parent fails', function (Pool $pool) use ($fail) {
    expect_thrown('DomainException', $pool->submit(fn () => [$pool->submit('sleep', 100), $fail()])->await(...));
});

$pool = new Pool(1);
echo $pool->submit(function () use ($pool) {
    foreach ([1, 2] as $window) {
        $before = TaskPool\memory()['scheduler']->used + memory_get_usage();
        for ($i = 0; $i < 1000; $i++) {
            $pool->submit('abs', $i)->await();
        }
        $growth = TaskPool\memory()['scheduler']->used + memory_get_usage() - $before;
    }
    return $growth > ALLOWED_GROWTH ? "within one task: LEAKS $growth\n" : "within one task: steady\n";
})->await();
?>
--EXPECTF--
in place: steady
two workers: steady
dropped: steady
with originals: steady
input: steady
child fails: steady
child times out: steady
parent fails: steady
within one task: steady
