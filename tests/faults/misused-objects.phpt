--TEST--
Objects cannot be left unconstructed, constructed twice, cloned, serialized or unserialized
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Future;
use TaskPool\Local;
use TaskPool\Pool;
use TaskPool\Shared;
use TaskPool\Task;

require __DIR__ . '/../support/helpers.inc';

function refusal(Closure $action)
{
    try {
        $action();
        return 'accepted';
    } catch (Throwable $error) {
        return $error::class;
    }
}

$pool = new Pool(1);
$objects = [
    [$pool, [1]],
    [$pool->submit('time'), null],
    [new Task('time'), ['time']],
    [new Channel(), []],
    [new Shared(1), [2]],
    [new Local(time(...)), [time(...)]],
    [$pool->stream('abs', [1]), null],
    [(new Channel())->getIterator(), null],
];
foreach ($objects as [$object, $arguments]) {
    $class = $object::class;
    echo implode(' ', [
        refusal(fn () => clone $object),
        refusal(fn () => serialize($object)),
        refusal(fn () => unserialize(sprintf('O:%d:"%s":0:{}', strlen($class), $class))),
        refusal(fn () => (new ReflectionClass($class))->newInstanceWithoutConstructor()),
        refusal(fn () => $arguments === null ? new $class() : $object->__construct(...$arguments)),
        refusal(fn () => $object->extra = 1),
    ]), "\n";
}

// A constructor that is under way has already shown its object to whatever it calls.
final class Thief
{
    public static object $loot;

    public function __serialize()
    {
        $frames = array_filter(debug_backtrace(), fn ($frame) => $frame['function'] === '__construct');
        self::$loot = reset($frames)['object'];
        throw new LogicException('interrupted');
    }
}

$thief = new Thief();
show_thrown(fn () => new Pool(1, bootstrap: fn () => $thief));
$calls = [
    'submit' => ['time'], 'trySubmit' => ['time'], 'broadcast' => ['time'], 'map' => ['abs', [1]],
    'stream' => ['abs', [1]], 'settle' => ['abs', [1]], 'reload' => [], 'close' => [], 'cancel' => [],
    'isClosed' => [], 'stats' => [], 'completionStream' => [], 'dispatch' => [],
];
foreach ($calls as $method => $arguments) {
    $refusals[] = refusal(fn () => Thief::$loot->$method(...$arguments));
}
echo json_encode(array_count_values($refusals)), "\n";
show_thrown(Thief::$loot->stats(...));
echo $pool->submit(fn () => 'working')->await(), "\n";
?>
--EXPECT--
Error Error Error ReflectionException Error Error
Error Error Error ReflectionException Error Error
Error Error Error ReflectionException Error Error
Error Error Error ReflectionException Error Error
Error Error Error ReflectionException Error Error
Error Error Error ReflectionException Error Error
Error Error Error ReflectionException Error Error
Error Error Error ReflectionException Error Error
LogicException: interrupted
{"Error":13}
Error: This TaskPool\Pool was never constructed
working
