--TEST--
Code lives as long as a closure needs it, and freed code is not mistaken for new
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

class Keeper
{
    public static $kept;
}

in_worker(eval('return function () {
    $generator = (function () { yield "first"; yield (fn () => "second")(); })();
    $generator->current();
    Keeper::$kept = [static fn () => static fn () => "still here", $generator];
};'));

/* These have the same file and line, and mostly the same address. */
$results = array_map(fn ($number) => in_worker(eval("return fn () => $number;")), range(1, 300));
var_dump($results === range(1, 300));
echo in_worker(fn () => Keeper::$kept[0]()() . ', ' . Keeper::$kept[1]->send(null)), "\n";

$twins = [fn () => 'left', fn () => 'right'];
echo in_worker($twins[0]), ' ', in_worker($twins[1]), "\n";

$returned = in_worker(fn () => eval('return fn () => fn () => "outlived its pool";'));
the_pool()->close();
echo $returned()(), "\n";
?>
--EXPECT--
bool(true)
still here, second
left right
outlived its pool
