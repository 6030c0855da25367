--TEST--
Objects, enums, cycles and refused values do not leak
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\TransferError;

require __DIR__ . '/harness.inc';

enum Suit: string
{
    case Hearts = 'h';
}

class Node
{
    public $self;

    public function __construct(private readonly array $items)
    {
        $this->self = $this;
    }
}

class Packed
{
    public function __serialize()
    {
        return ['at' => new DateTimeImmutable('2020-01-01')];
    }

    public function __unserialize($data)
    {
    }
}

$identity = fn ($value) => $value;
$references = [1];
$references[1] = &$references[0];
check_task('objects', $identity, [new Node([1]), Suit::Hearts, $references]);
check_task('serialized', $identity, [new Packed(), new ArrayObject([1])]);
check_shape('refused argument', fn (Pool $pool) => expect_thrown(
    TransferError::class,
    fn () => $pool->submit($identity, [new Channel(), str_repeat('x', 999), $identity, STDIN]),
));
check_shape('refused result', fn (Pool $pool) => expect_thrown(
    TransferError::class,
    fn () => $pool->submit(fn () => [new Channel(), new Node([STDOUT])])->await(),
));
?>
--EXPECT--
objects: steady
serialized: steady
refused argument: steady
refused result: steady
