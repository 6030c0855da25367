--TEST--
An around with four parameters gets the task's callable and arguments, and may call it with others
--FILE--
<?php

$around = function (Closure $task, mixed $context, Closure $callable, array $args) {
    $last = array_slice((new ReflectionFunction($callable))->getParameters(), -1)[0];
    return json_encode($args) . ' ' . ($last->name === 'added' ? $callable(...$args, added: 'new') : $task());
};
$pool = new TaskPool\Pool(1, around: $around);

echo $pool->submit(fn ($a, $b, $added) => "$a[0] $b $added", ['one'], b: str_repeat('b', 2))->await(), "\n";
echo $pool->submit('strtoupper', 'plain')->await(), "\n";
echo implode(', ', $pool->map(fn ($item, $added) => "$item $added", ['x', 'y'], batchSize: 2)), "\n";

$heap = fn ($text, $more) => memory_get_usage();
$after = function (int $count) use ($pool, $heap) {
    while ($count--) {
        $answer = $pool->submit($heap, str_repeat('a', 9), more: [new stdClass()])->await();
    }
    return $answer;
};
var_dump($after(100) === $after(100));
?>
--EXPECT--
{"0":["one"],"b":"bb"} one bb new
["plain"] PLAIN
["x"] x new, ["y"] y new
bool(true)
