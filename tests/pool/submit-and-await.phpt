--TEST--
A task gets its arguments and captures, and its result comes back
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

$pool = new TaskPool\Pool(2);
$greeting = 'hello';
var_dump($pool->submit(fn ($name, $mark) => "$greeting $name$mark", 'world', mark: '!')->await());
show_thrown(fn () => $pool->submit(fn () => throw new LogicException('no'))->await());
?>
--EXPECT--
string(12) "hello world!"
LogicException: no
