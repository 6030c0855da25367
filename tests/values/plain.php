<?php

require __DIR__ . '/compare.inc';

$holes = range(0, 9);
unset($holes[3], $holes[9]);
$shuffled = [2 => 'c', 0 => 'a', 1 => 'b'];
compare_copies([
    'constants' => [null, true, false],
    'integers' => [0, -1, 127, 128, 1 << 31, 1 << 32, PHP_INT_MAX, PHP_INT_MIN],
    'floats' => [0.0, -0.0, 0.1, 1.0, NAN, INF, -INF, PHP_FLOAT_MIN / 4, PHP_FLOAT_MAX],
    'strings' => ['', 'a', "\0\xff", '007', str_repeat('long', 50_000)],
    'keys' => ['' => 1, -5 => 2, '05' => 3, "a\0b" => 4, PHP_INT_MAX => 5],
    'empty' => [[], [[]]],
    'holes' => $holes,
    'order' => $shuffled,
    'rows' => [['a' => 1, 'b' => 2], ['a' => 3, 'b' => 4], ['b' => 5, 'a' => 6], ['a' => 7]],
    'stdClass' => (object) ['a' => new stdClass(), 5 => 'numeric', '' => 'empty'],
]);

$append = function ($list) {
    $list[] = 'next';
    return array_key_last($list);
};
$emptied = [5 => 1];
unset($emptied[5]);
var_dump(in_worker($append, $holes), in_worker($append, $emptied), in_worker($append, $shuffled));
$large = range(1, 200_000);
var_dump(there_and_back($large) === $large);
?>
