--TEST--
Arguments are copied at submit(), and are bound as in a direct call
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/gate.inc';

$pool = new Pool(1);
$gate = occupy($pool);
$object = (object) ['state' => 'before'];
$future = $pool->submit(fn ($argument) => [$object->state, $argument === $object], $object);
$object->state = 'after';
$gate->close();
show([$future->await(), $future->await()]);

show($pool->submit(fn ($a, $b = 2, $c = 3, ...$rest) => [$a, $b, $c, $rest], 1, c: 5, extra: 6)->await());
show($pool->submit('str_pad', 'x', pad_string: '-', length: 3)->await());
show($pool->submit(fn () => func_get_args(), ...range(1, 4))->await());
show($pool->submit(fn (int $number) => $number, '5')->await());
show($pool->submit(fn (&$list) => array_push($list, 1), [0])->await());
show_thrown(fn () => $pool->submit(fn ($a) => 1)->await());
show_thrown(fn () => $pool->submit(fn (int $a) => 1, 'x')->await());
show_thrown(fn () => $pool->submit(fn ($a) => 1, b: 1)->await());
show_thrown(fn () => $pool->submit('no_such_function'));
?>
--EXPECTF--
[["before",true],["before",true]]
[1,2,5,{"extra":6}]
"x--"
[1,2,3,4]
5

Warning: %s must be passed by reference, value given in %s
2
ArgumentCountError: Too few arguments to function %s, 0 passed and exactly 1 expected
TypeError: %s: Argument #1 ($a) must be of type int, string given
Error: Unknown named parameter $b
TypeError: TaskPool\Pool::submit(): Argument #1 ($task) must be %s
