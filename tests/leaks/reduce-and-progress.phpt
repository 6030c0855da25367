--TEST--
reduce() and $progress leak nothing
--FILE--
<?php

require __DIR__ . '/harness.inc';

$wrap = fn ($n) => [str_repeat('x', $n)];
$merge = fn ($a, $b) => [...$a, ...$b];
$fail = fn () => throw new DomainException();
$progress = fn ($done, $total) => "$done of $total";
$shapes = [
    'array' => fn ($pool) => $pool->reduce($wrap, $merge, range(1, 6), ['first'], 3),
    'generator' => fn ($pool) => $pool->reduce($wrap, 'array_merge', (fn () => yield from range(1, 6))()),
    'map' => fn ($pool) => $pool->map($wrap, new ArrayObject([1, 2]), progress: fn () => $pool),
    'dropped stream' => fn ($pool) => $pool->stream($wrap, [1, 2], progress: fn () => $pool)->current(),
    'settle' => fn ($pool) => iterator_to_array($pool->settle($wrap, [1, 2], progress: $progress)),
];
$failures = [
    'failed item' => fn ($pool) => $pool->reduce(fn ($n) => $n === 3 ? $fail() : $wrap($n), $merge, [1, 2, 3], null, 3),
    '$combine fails in the worker' => fn ($pool) => $pool->reduce($wrap, $fail, [1, 2, 3], null, 3),
    '$combine fails in the submitter' => fn ($pool) => $pool->reduce($wrap, $fail, [1], [random_bytes(9)]),
    '$progress fails' => fn ($pool) => $pool->reduce($wrap, $merge, [1, 2], progress: $fail),
];
foreach ($shapes as $name => $shape) {
    check_shape($name, $shape, window: 300);
}
foreach ($failures as $name => $shape) {
    check_shape($name, fn ($pool) => expect_thrown('DomainException', fn () => $shape($pool)), window: 300);
}
?>
--EXPECT--
array: steady
generator: steady
map: steady
dropped stream: steady
settle: steady
failed item: steady
$combine fails in the worker: steady
$combine fails in the submitter: steady
$progress fails: steady
