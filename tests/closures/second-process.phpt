--TEST--
Another process decodes and runs a task, with its code and its objects
--FILE--
<?php

use TaskPool\Backend;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

class Point
{
    public function __construct(public readonly int $x)
    {
    }
}

$origin = new Point(2);
$task = eval('return function (Point $point, $scale = 10) use ($origin) {
    $distance = fn () => match (true) { default => abs($point->x - $origin->x) };
    return [getmypid(), new Point($scale * $distance())];
};');
[$process, $point] = (new Pool(1, backend: Backend::Processes))->submit($task, new Point(5))->await();
var_dump($process !== getmypid(), $point->x);
?>
--EXPECT--
bool(true)
int(30)
