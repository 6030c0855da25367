--TEST--
A closure's code is copied once, however often it is submitted
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

function code_bytes()
{
    return TaskPool\memory()['code']->used;
}

$pool = new Pool(1);
$gate = new Channel();
$waiting = new Channel();
$pool->submit(fn () => $waiting->send(true) ?? $gate->recv());
$waiting->recv();
$make = eval('return fn ($number) => fn () => $number + strlen("' . str_repeat('x', 100_000) . '" . $number);');

$before = code_bytes();
$futures = [$pool->submit($make(0))];
$afterOne = code_bytes();
for ($number = 1; $number < 100; $number++) {
    $futures[] = $pool->submit($make($number));
}
var_dump($afterOne - $before > 100_000, code_bytes() - $afterOne < 100_000);
$gate->send(true);
var_dump($futures[99]->await(), $futures[99]->metrics()->argumentBytes < 1000);
?>
--EXPECT--
bool(true)
bool(true)
int(100101)
bool(true)
