--TEST--
A subtask runs in place when it is the input of a task in a pool that its parent made
--FILE--
<?php

use TaskPool\Pool;

$pool = new Pool(1);
echo $pool->submit(function () use ($pool) {
    $inner = new Pool(1);
    $subtask = $pool->submit('strrev', $pool->submit('trim', ' cba '));
    return $inner->submit('strtoupper', $subtask)->await();
})->await(), "\n";
?>
--EXPECT--
ABC
