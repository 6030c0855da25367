--TEST--
A callback that writes a variable which the script shares with it crosses, and the error log names the variable once
--FILE--
<?php

namespace App;

use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

function counter()
{
    $private = 0;
    return [function () use (&$private) {
        return ++$private;
    }, function () use (&$private) {
        return $private;
    }];
}

ini_set('error_log', $log = temporary_folder() . '/log');
set_error_handler(fn (int $level, string $message) => throw new \ErrorException($message));
$pool = new Pool(1);
[$cache, $sorted, $nested, $read, $item, $refused] = [[], [2, 1], 0, [1], '', 0];

$square = function (int $n) use (&$cache) {
    return $cache[$n] ??= $n * $n;
};
$factorial = function (int $n) use (&$factorial, &$read) {
    $shadow = function () use ($read) {
        $read[] = 1;
    };
    return $n ? $n * $factorial($n - count($read)) : $read[0];
};
foreach ([2, 3] as $n) {
    echo $pool->submit(fn () => $square($n) + $factorial($n))->await(), "\n";
}
$pool->submit('count', [function () use (&$sorted, &$nested) {
    sort($sorted);
    return function () use (&$nested) {
        $nested++;
    };
}])->await();
$pool->map(fn (\Closure $append) => $append(), new \ArrayIterator([function () use (&$item) {
    $item .= 'x';
}]));
$pool->submit('count', counter())->await();
try {
    $pool->submit('count', [function () use (&$refused) {
        $refused = 1;
    }, STDIN]);
} catch (\TaskPool\TransferError) {
}
echo preg_replace('/^\[.*?\] /m', '', file_get_contents($log));
?>
--EXPECTF--
6
15
taskpool: the closure at %slost-writes.php:24 writes $cache, which it captures by reference. %s
taskpool: the closure at %s writes $sorted, %s
taskpool: the closure at %s writes $nested, %s
taskpool: the closure at %s writes $item, %s
