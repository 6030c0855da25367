--TEST--
An object crosses though only a task has required the files of its class
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/files.inc';

class Entity
{
    public $id = 7;
}

$files = [
    write_code('Proxy.php', 'interface Loadable {} interface Proxy extends Loadable {}'),
    write_code('Ghost.php', 'trait Ghost { function isGhost() { return true; } }'),
    write_code('Base.php', 'abstract class Base extends Entity implements Proxy {}'),
    $main = write_code('EntityProxy.php', 'class EntityProxy extends Base { use Ghost; public $state = State::New; }
        enum State { case New; }
        function proxy_helper() { return "helper"; }
        $GLOBALS["has_run"] = true;'),
];
$make = function () use ($files) {
    array_map(fn ($file) => require_once $file, $files);
    return [new EntityProxy(), $GLOBALS['has_run']];
};

[$proxy] = in_worker($make);
echo json_encode([$proxy::class, $proxy->id, $proxy->isGhost(), $proxy instanceof Loadable, $proxy->state->name]), "\n";
echo 'the file ran here: ', json_encode(isset($has_run)), "\n";

$other = new Pool(1);
echo 'to another worker: ', $other->submit(fn ($copy) => $copy::class, $proxy)->await(), "\n";
echo 'which can still run it: ', json_encode($other->submit($make)->await()[1]), "\n";

require $main;
echo 'as the script can: ', json_encode($has_run), ' ', (new Pool(1))->submit('proxy_helper')->await(), "\n";

$error = write_code('Refusal.php', 'class Refusal extends Exception {}');
show_thrown(fn () => in_worker(fn () => (require_once $error) && throw new Refusal('thrown')));
echo in_worker(fn () => new Refusal('returned'))::class, "\n";

$gone = write_code('Gone.php', 'class Gone {}');
show_thrown(fn () => in_worker(fn () => [require $gone, unlink($gone), new Gone()]));

$rival = write_code('Rival.php', 'namespace Plugin; class Rival {} function setUp() {}');
$other->submit(fn () => require $rival)->await();
eval('namespace Plugin; function setup() {}');
show_thrown(fn () => $other->submit(fn () => new Plugin\Rival())->await());
?>
--EXPECTF--
["EntityProxy",7,true,true,"New"]
the file ran here: false
to another worker: EntityProxy
which can still run it: true
as the script can: true helper
TaskPool\RemoteException: Refusal: thrown%S
Refusal
TaskPool\TransferError: %sclass Gone cannot be loaded on this side: its file %sGone.php is gone%S
TaskPool\TransferError: %sRival.php declares the function Plugin\setUp(), which this side has already%S
