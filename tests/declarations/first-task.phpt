--TEST--
A worker's very first task sees the declarations, even if it is a built-in function
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/files.inc';

const ANSWER = 42;

class Known
{
}

function twice($number)
{
    return 2 * $number;
}

$calls = [
    ['array_map', 'twice', [1]],
    ['function_exists', 'twice'],
    ['constant', 'ANSWER'],
    ['class_exists', 'Known'],
    ['unserialize', serialize(new Known())],
    [constant(...), 'ANSWER'],
    ['Closure::fromCallable', 'twice'],
];
foreach ($calls as $call) {
    echo get_debug_type((new Pool(1))->submit(...$call)->await() ?: null), "\n";
}
echo json_encode((new Pool(1))->map('twice', [1, 2])), "\n";
?>
--EXPECT--
array
bool
int
bool
Known
int
Closure
[2,4]
