--TEST--
One closure literal, evaluated twice in a task, gives two objects at every depth
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

echo json_encode(in_worker(function () {
    $make = static fn () => static fn () => static fn () => 1;
    $inner = $make();
    $made = [];
    for ($i = 0; $i < 2; $i++) {
        $made[] = [static fn () => 1, strlen(...)];
    }
    return [$made[0][0] !== $made[1][0], $made[0][1] !== $made[1][1], $make() !== $make(), $inner() !== $inner()];
})), "\n";
?>
--EXPECT--
[true,true,true,true]
