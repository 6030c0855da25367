--TEST--
A limit that is passed in a last opcode fails that task or item, not the next
--FILE--
<?php

use TaskPool\{Pool, WorkerError};

class Kept
{
    public static $list;
    public static $copy;
}

// Writing to a shared array copies it. PHP does not look for a deferred error between that and the return.
$task = function (int $item) {
    if ($item === 2) {
        Kept::$copy[0] = 1;
    }
    return $item;
};
$pool = new Pool(1, memoryLimit: 24 << 20, bootstrap: function () {
    Kept::$list = Kept::$copy = array_fill(0, 1_000_000, 0);
});

$futures = array_map(fn ($item) => $pool->submit($task, $item), [1, 2, 3]);
foreach ($futures as $future) {
    try {
        echo $future->await(), "\n";
    } catch (WorkerError $error) {
        echo $error->getMessage(), "\n";
    }
}
foreach ([[1, 2, 3], [1, 2]] as $items) {
    try {
        foreach ($pool->stream($task, $items, batchSize: 3) as $result) {
            echo "$result\n";
        }
    } catch (WorkerError $error) {
        echo $error->getMessage(), "\n";
    }
    echo $pool->submit($task, 4)->await(), "\n";
}
?>
--EXPECTF--
1
%sAllowed memory size of 25165824 bytes%s
3
1
%sAllowed memory size of 25165824 bytes%s
4
1
%sAllowed memory size of 25165824 bytes%s
4
