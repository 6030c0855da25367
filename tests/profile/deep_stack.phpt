--TEST--
A stack past the limit keeps the frames nearest its leaf
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/profile.inc';

function descend(int $depth, int $rounds): int
{
    return $depth ? descend($depth - 1, $rounds) : spin($rounds);
}

preg_match('/^.*;spin(?= )/m', profile_of('descend', [5000, rounds_for(0.1)])->toFolded(), $stack);
var_dump(count(explode(';', $stack[0])));
?>
--EXPECT--
int(512)
