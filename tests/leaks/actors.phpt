--TEST--
Actors and their calls leak nothing
--FILE--
<?php

use TaskPool\{Actor, Pool};

require __DIR__ . '/harness.inc';

class Echoes
{
    public function __call($name, $arguments)
    {
        return $name === 'fail' ? throw new DomainException() : $arguments;
    }

    public function heap()
    {
        return collected_heap();
    }
}

$actor = new Actor(fn () => new Echoes());
check_shape('from the maker', fn ($pool, $number) => $actor->call('method' . $number % 3, [1, 'two'])->await());
check_task('from a task', fn () => $actor->call('method', fn () => 1)->await());
check_shape('dropped', function (Pool $pool) use ($actor) {
    $pool->submit(fn () => (bool) $actor->call('method', str_repeat('x', 300)))->await();
    $actor->call('method')->await();
});
$before = $actor->call('heap')->await();
check_task('failure', fn () => (bool) expect_thrown('DomainException', $actor->call('fail')->await(...)));
echo $actor->call('heap')->await() - $before > 20 * ALLOWED_GROWTH ? 'LEAKS' : 'steady', " in the actor\n";
check_shape('made and dropped', function (Pool $pool) {
    $actor = new Actor(fn () => new Echoes());
    $pool->submit(fn () => $actor->call('method')->await())->await();
}, window: SHORT_WINDOW);
?>
--EXPECTF--
from the maker: steady
from a task: steady
dropped: steady
failure: steady
steady in the actor
made and dropped: steady
