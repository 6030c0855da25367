--TEST--
An anonymous subclass of a built-in class keeps its private properties
--FILE--
<?php

require __DIR__ . '/files.inc';

in_worker(fn () => eval('new class {};'));
$list = require write_code('list.php', 'return new class ("kept") extends ArrayObject {
    function __construct(private string $name) {}
    function __invoke() { return $this->name; }
};');
echo in_worker($list), ' ', there_and_back($list)(), "\n";
?>
--EXPECT--
kept kept
