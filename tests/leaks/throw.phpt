--TEST--
A task that throws does not leak
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\RemoteException;

require __DIR__ . '/harness.inc';

class Rejected extends DomainException
{
    public $details = ['field' => 'name'];
}

function check_throw(string $name, string $class, Closure $task)
{
    check_shape($name, fn (Pool $pool) => expect_thrown($class, fn () => $pool->submit($task)->await()));
}

check_throw('built-in', DivisionByZeroError::class, fn () => intdiv(1, 0));
check_throw('own class', Rejected::class, function () {
    (fn ($stream) => throw new Rejected('no', 7, new Error('cause')))(STDOUT);
});
check_throw('unknown class', RemoteException::class, function () {
    class_exists('WorkerOnly') || eval('class WorkerOnly extends Exception {}');
    throw new WorkerOnly();
});
?>
--EXPECT--
built-in: steady
own class: steady
unknown class: steady
