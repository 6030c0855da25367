--TEST--
Serialization hooks that change, share or refuse what is being sent
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

final class Appender
{
    public $owner;

    public function __serialize()
    {
        $this->owner[] = 'late';
        return [];
    }
}

final class View
{
    public function __construct(public $document)
    {
    }

    public function __serialize()
    {
        return [$this->document->root];
    }

    public function __unserialize($data)
    {
        $this->document = $data[0];
    }
}

final class Sleeper
{
    public $kept = 1;
    public $got = null;

    public function __sleep()
    {
        return ['kept'];
    }

    public function __unserialize($data)
    {
        $this->got = $data;
    }
}

final class Refuser
{
    public function __serialize()
    {
        throw new LogicException('not me');
    }
}

$pool = new TaskPool\Pool(2);
$run = fn (...$arguments) => print(json_encode($pool->submit(...$arguments)->await()) . "\n");

$list = new ArrayObject([$appender = new Appender()]);
$appender->owner = $list;
$run(fn ($list, $second) => [count($list), $second], $list, 'second');

$document = (object) ['root' => new stdClass()];
$run(fn ($document, $view) => $document->root === $view->document, $document, new View($document));
$run(fn ($array, $object) => $array['root'] === $object->root, (array) $document, $document);
$run(fn ($sleeper) => $sleeper->got, new Sleeper());

$sorted = (object) ['items' => [2, 1]];
sort($sorted->items);
$run(fn ($original, $clone) => [$clone->items[] = 9, $original->items], $sorted, clone $sorted);

foreach ($pool->settle(fn () => 1, [1, new Refuser(), 3]) as $future) {
    show_thrown($future->await(...));
}
$items = [...range(1, 200), new Refuser(), ...range(1, 200)];
$yielded = 0;
show_thrown(function () use ($pool, $items, &$yielded) {
    foreach ($pool->stream(fn ($item) => $item, $items, batchSize: 150) as $item) {
        $yielded++;
    }
});
echo $yielded, "\n";

show_thrown($pool->submit(function () {
    ini_set('zend.exception_ignore_args', '0');
    $connection = (object) ['handle' => STDERR];
    return ['error' => (fn () => new Exception())($connection), 'connection' => $connection];
})->await(...));
?>
--EXPECTF--
[1,"second"]
true
true
{"kept":1}
[9,[1,2]]
nothing was thrown
TaskPool\TransferError: $items[1] cannot be transferred: serializing it threw LogicException: not me [task: %s, item: 1]
nothing was thrown
LogicException: not me
200
TaskPool\TransferError: $result['connection']->handle cannot be transferred: it is a resource (stream). Return plain data %s [task: %s]
