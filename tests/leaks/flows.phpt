--TEST--
map(), stream(), settle() and broadcast() do not leak
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/harness.inc';

function items()
{
    yield from ['a' => 'one', 'b' => 'two', 'c' => ''];
}

$picky = fn ($text) => $text ?: throw new LengthException();
check_shape('map', fn (Pool $pool) => $pool->map(fn ($text) => "$text!", ['a' => 'one', 'b' => 'two']));
check_shape('failed map', fn (Pool $pool) => expect_thrown(
    LengthException::class,
    fn () => $pool->map($picky, items()),
));
check_shape('stream', fn (Pool $pool) => iterator_to_array($pool->stream('strrev', items(), ordered: false)));
check_shape('dropped stream', fn (Pool $pool) => $pool->stream('strrev', items())->current());
check_shape('settle', function (Pool $pool) use ($picky) {
    $futures = iterator_to_array($pool->settle($picky, items()));
    expect_thrown(LengthException::class, $futures['c']->await(...));
});
check_shape('broadcast', fn (Pool $pool) => $pool->broadcast(fn ($text) => $text, 'all'));
?>
--EXPECT--
map: steady
failed map: steady
stream: steady
dropped stream: steady
settle: steady
broadcast: steady
