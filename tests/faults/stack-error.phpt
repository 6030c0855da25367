--TEST--
Endless recursion through the engine is PHP's stack Error, within the default memory limit
--SKIPIF--
<?php

ini_get('zend.max_allowed_stack_size') !== false || exit('skip needs the stack check of PHP 8.3');
?>
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

function descend()
{
    return array_map('descend', [1]);
}

final class Endless
{
    public function __get($name)
    {
        return (new self())->$name;
    }
}

$pool = new TaskPool\Pool(1);
$inFiber = fn () => (new Fiber('descend'))->start();
foreach (['descend', fn () => (new Endless())->next, $inFiber] as $recurse) {
    echo $pool->submit(function () use ($recurse) {
        try {
            $recurse();
        } catch (Error $error) {
            return $error->getMessage();
        }
    })->await(), "\n";
}
echo $pool->stats()->restarts, " restarts\n";
?>
--EXPECTF--
Maximum call stack size of %s
Maximum call stack size of %s
Maximum call stack size of %s
0 restarts
