--TEST--
A failure arrives even when its classes exist only in the worker
--INI--
zend.exception_ignore_args=0
--FILE--
<?php

use TaskPool\RemoteException;

require __DIR__ . '/compare.inc';

class Carrier extends Exception
{
    public $load;
}

class Explosive
{
    public function __serialize()
    {
        throw new LogicException('from __serialize');
    }
}

class Sleepless
{
    public function __wakeup()
    {
        throw new LogicException('from __wakeup');
    }
}

in_worker(fn () => eval('class Foreign extends RuntimeException { public $extra = 1; } class Alien {}'));
try {
    in_worker(fn () => throw new Foreign('far away', 7, new LogicException('known')));
} catch (RemoteException $error) {
    echo json_encode([$error->getMessage(), $error->getCode(), $error->getPrevious()::class]), "\n";
    var_dump($error->getFile() === __FILE__, $error->getLine() === __LINE__ - 3);
}
try {
    in_worker(fn () => throw new LogicException('known', previous: new Foreign('cause')));
} catch (LogicException $error) {
    echo $error->getPrevious()::class, "\n";
}

foreach (['Alien', 'Explosive', 'Sleepless'] as $class) {
    show_thrown(fn () => in_worker(fn () => (function ($argument) {
        $error = new Carrier('carried ' . $argument::class);
        $error->load = $argument;
        throw $error;
    })(new $class())));
}
show_thrown(fn () => in_worker(fn () => new Alien()));
?>
--EXPECTF--
["Foreign: far away",7,"LogicException"]
bool(true)
bool(true)
TaskPool\RemoteException
Carrier: carried Alien
Carrier: carried Explosive
Carrier: carried Sleepless
TaskPool\TransferError: %sclass Alien cannot be loaded%s
