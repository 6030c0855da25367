--TEST--
Static variables start from their values at submit(), and captures are copies
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

$counter = function () {
    static $count = 0, $made = new ArrayObject();
    $made[] = 1;
    return ++$count . '/' . count($made);
};
echo in_worker($counter), ' ', in_worker($counter), ' ', $counter(), ' ', in_worker($counter), ' ', $counter(), "\n";

$factorial = function ($number) use (&$factorial) {
    return $number ? $number * $factorial($number - 1) : 1;
};
echo in_worker($factorial, 5), "\n";

$total = 0;
show_thrown(fn () => in_worker(function () use (&$total) {
    $total++;
}));

$makePair = function () {
    $shared = 0;
    return [function () use (&$shared) {
        $shared++;
    }, function () use (&$shared) {
        return $shared;
    }];
};
[$increment, $read] = in_worker($makePair);
$increment();
echo $read(), "\n";

$adders = array_map(fn ($step) => fn ($number) => $number + $step, [1, 2]);
echo in_worker($adders[0], 10), ' ', in_worker($adders[1], 10), "\n";
echo in_worker(fn () => $neverSet ?? 'unset'), "\n";
echo in_worker(fn ($a) => fn ($b) => fn ($c) => "$a$b$c", 'a')('b')('c'), "\n";
?>
--EXPECTF--
1/1 1/1 1/1 2/2 2/2
120
TaskPool\TransferError: %s captures $total by reference%s
1
11 12
unset
abc
