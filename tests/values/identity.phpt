--TEST--
Identity, cycles and references hold within a message
--FILE--
<?php

require __DIR__ . '/compare.inc';

class Typed
{
    public int $number = 1;
}

$object = new stdClass();
$object->self = $object;
$closure = fn () => $object;
$object->closure = $closure;
$copy = there_and_back([$object, $object, $closure, new ArrayObject([$object])]);
echo json_encode([
    $copy[0] !== $object,
    $copy[0] === $copy[1],
    $copy[0]->self === $copy[0],
    $copy[2] === $copy[0]->closure,
    $copy[2]() === $copy[0],
    $copy[3][0] === $copy[0],
]), "\n";

$linked = ['a' => 1, 'object' => new stdClass()];
$linked['b'] = &$linked['a'];
$linked['object']->c = &$linked['a'];
$copy = there_and_back($linked);
$copy['a'] = 2;
echo json_encode([$copy, $linked['a']]), "\n";

$loop = ['name' => 'loop'];
$loop['self'] = &$loop;
echo there_and_back($loop)['self']['self']['self']['name'], "\n";

$typed = new Typed();
$copy = there_and_back([$typed, &$typed->number]);
$copy[1] = '5';
var_dump($copy[0]->number);
show_thrown(fn () => $copy[1] = 'text');

$list = range(1, 3);
$copy = there_and_back([$list, $list]);
$copy[0][] = 4;
echo json_encode($copy), "\n";
?>
--EXPECT--
[true,true,true,true,true,true]
[{"a":2,"object":{"c":2},"b":2},1]
loop
int(5)
TypeError: Cannot assign string to reference held by property Typed::$number of type int
[[1,2,3,4],[1,2,3]]
