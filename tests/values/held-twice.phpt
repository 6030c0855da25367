--TEST--
An array or a string that is held twice is sent once
--FILE--
<?php

require __DIR__ . '/compare.inc';

for ($tree = ['leaf'], $level = 0; $level < 40; $level++) {
    $tree = [$tree, $tree];
}
$future = the_pool()->submit(fn ($copy) => $copy, $tree);
for ($copy = $future->await(), $level = 0; $level < 40; $level++) {
    $copy = $copy[$level % 2];
}
var_dump($copy[0], $future->metrics()->argumentBytes < 2000, $future->metrics()->resultBytes < 2000);

$future = the_pool()->submit('count', array_fill(0, 1000, str_repeat('x', 100_000)));
var_dump($future->await(), $future->metrics()->argumentBytes < 200_000);
?>
--EXPECT--
string(4) "leaf"
bool(true)
bool(true)
int(1000)
bool(true)
