--TEST--
After a task ran out of memory, later tasks have the whole limit
--FILE--
<?php

$pool = new TaskPool\Pool(1, memoryLimit: 32 << 20);
$fill = function (int $pieces) {
    for ($kept = []; count($kept) < $pieces;) {
        $kept[] = str_repeat('x', 4000);
    }
};
$large = fn () => strlen(str_repeat('y', 24 << 20)) >> 20;

try {
    $pool->submit($fill, PHP_INT_MAX)->await();
} catch (TaskPool\WorkerError) {
    echo "ran out\n";
}
echo $pool->submit($large)->await(), "\n";
// The engine would also keep as many freed chunks as the failed task had made usual.
$pool->submit($fill, 4000)->await();
echo $pool->submit($large)->await(), "\n";
?>
--EXPECT--
ran out
24
24
