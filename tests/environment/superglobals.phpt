--TEST--
Tasks see the submitter's $_ENV and $_SERVER as they were at submit()
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../values/compare.inc';

class Kernel
{
    public $name = 'shop';
}

$_ENV['MODE'] = 'first';
var_dump(in_worker(fn () => [$_ENV, $_SERVER]) === [$_ENV, $_SERVER]);

$gate = new Channel(1);
$futures = [the_pool()->submit(fn () => $gate->recv())];
$read = fn () => json_encode([$_ENV['MODE'] ?? 'unset', $_SERVER[7] ?? 'unset']);
$_SERVER[7] = ['list'];
$futures[] = the_pool()->submit($read);
$_ENV['MODE'] = 'second';
$futures[] = the_pool()->submit($read);
unset($_ENV['MODE'], $_SERVER[7]);
$futures[] = the_pool()->submit($read);
$_ENV = ['MODE' => 'replaced'];
$futures[] = the_pool()->submit($read);
$gate->send('open');
echo implode("\n", TaskPool\await_all($futures)), "\n";

echo "A task's own entry stays in its worker:\n";
in_worker(fn () => $_ENV['OWN'] = 'own');
$_ENV['MODE'] = 'last';
echo json_encode([in_worker(fn () => $_ENV), $_ENV]), "\n";

echo "An object crosses, and a resource is left out:\n";
$_SERVER['kernel'] = new Kernel();
$_SERVER['log'] = STDERR;
echo json_encode(in_worker(fn () => [$_SERVER['kernel']->name, isset($_SERVER['log'])])), "\n";

echo "A task's pool inherits in turn:\n";
echo in_worker(fn () => (new Pool(1))->submit(fn () => $_ENV['MODE'] . ' ' . $_ENV['OWN'])->await()), "\n";
?>
--EXPECT--
bool(true)
open
["first",["list"]]
["second",["list"]]
["unset","unset"]
["replaced","unset"]
A task's own entry stays in its worker:
[{"MODE":"last","OWN":"own"},{"MODE":"last"}]
An object crosses, and a resource is left out:
["shop",false]
A task's pool inherits in turn:
last own
