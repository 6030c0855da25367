--TEST--
$context runs once for each call in the submitter, and $around gets a new copy for each task or item
--FILE--
<?php

use TaskPool\{Channel, Pool, Shared};

require __DIR__ . '/../pool/gate.inc';

final class Request
{
    public static ?Request $current = null;
    public int $uses = 0;

    public function __construct(public int $number, public mixed $extra = null)
    {
    }
}

$calls = 0;
$extra = null;
$pool = new Pool(
    2,
    context: function () use (&$calls, &$extra) {
        return new Request(++$calls, $extra);
    },
    around: function (Closure $task, Request $request) {
        Request::$current = $request;
        return $task();
    },
);
$look = fn () => Request::$current->number . ':' . ++Request::$current->uses;
show($pool->submit($look)->await());
show($pool->trySubmit($look)->await());
show($pool->map($look, [1, 2, 3, 4], batchSize: 2));
$stream = $pool->stream($look, new ArrayIterator([1, 2, 3]));
show($pool->broadcast($look));
show(iterator_to_array($stream));
show(array_map(fn ($future) => $future->await(), iterator_to_array($pool->settle($look, [1, 2]))));

echo "-- the task keeps the context's handles alive\n";
$gate = occupy($pool, 2);
$log = new Channel();
$extra = [$log, new Shared(['a' => 1]), fn ($text) => strtoupper($text)];
$future = $pool->submit(function () {
    [$log, $shared, $shout] = Request::$current->extra;
    $log->send($shout('sent'));
    return $shared->get();
});
$extra = null;
$gate->close();
show([$future->await(), $log->recv()]);

echo "-- either works alone\n";
$pool = new Pool(1, around: fn ($task, $context) => [$task(), $context]);
show($pool->submit(fn ($a, $b) => $a - $b, b: 1, a: 3)->await());
show((new Pool(1, context: fn () => 'unused'))->map('strrev', ['ab']));

echo "-- a pool that its own \$context refers to is collected\n";
$owner = new stdClass();
$owner->pool = new Pool(1, context: fn () => spl_object_id($owner));
$weak = WeakReference::create($owner->pool);
unset($owner);
gc_collect_cycles();
show($weak->get());
?>
--EXPECT--
"1:1"
"2:1"
["3:1","3:1","3:1","3:1"]
["5:1","5:1"]
["4:1","4:1","4:1"]
["6:1","6:1"]
-- the task keeps the context's handles alive
[{"a":1},"SENT"]
-- either works alone
[2,null]
["ba"]
-- a pool that its own $context refers to is collected
null
