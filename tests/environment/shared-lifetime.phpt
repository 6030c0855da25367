--TEST--
A Shared is freed once its handles are gone and its readers have ended or started afresh
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Shared;

require __DIR__ . '/../support/helpers.inc';

class Keeper
{
    public static $value;
}

function is_held()
{
    return TaskPool\memory()['shared']->used >= 1 << 20;
}

function share()
{
    return new Shared([str_repeat('x', 1 << 20)]);
}

$pool = new Pool(1);
$shared = share();
$pool->submit('is_object', $shared)->await();
var_dump(is_held());
unset($shared);
wait_until(fn () => !is_held());
echo "unread: freed with its last handle\n";

foreach (['reload', 'close'] as $ending) {
    $pool->submit(function (Shared $shared) {
        Keeper::$value = $shared->get();
    }, share())->await();
    var_dump($pool->submit(fn () => substr_count(Keeper::$value[0], 'x'))->await(), is_held());
    $pool->$ending();
    wait_until(fn () => !is_held());
    echo "read: freed by $ending()\n";
}

$value = share()->get();
var_dump(is_held(), substr_count($value[0], 'x'));
?>
--EXPECT--
bool(true)
unread: freed with its last handle
int(1048576)
bool(true)
read: freed by reload()
int(1048576)
bool(true)
read: freed by close()
bool(true)
int(1048576)
