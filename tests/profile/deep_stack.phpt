--TEST--
A stack past the limit keeps the frames nearest its leaf, and cannot hold up the task at the shortest period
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

$pool = new TaskPool\Pool(1);
$profiler = TaskPool\Profiler::start($pool, 0.0001);
var_dump(is_int($pool->submit('descend', 5000, rounds_for(0.05))->await(30)));
?>
--EXPECT--
int(512)
bool(true)
