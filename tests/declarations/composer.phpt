--TEST--
Composer's autoloader works in workers, with its class map and its files
--SKIPIF--
<?php

shell_exec('command -v composer') || exit('skip needs Composer');
?>
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/files.inc';

$root = dirname(write_code('helpers.php', 'const HELPED = 1; function helper() { return App\Registry::$entries; }
    App\Registry::$entries[] = "set by a file";'));
write_code('src/Registry.php', 'namespace App; class Registry { static $entries = []; }');
write_code('src/Model/User.php', 'namespace App\Model; class User extends \Legacy { public $name = "Ann"; }');
write_code('old/anything.php', 'class Legacy {}');
write_code('extra/Plugin.php', 'namespace Extra; class Plugin {}');
write_code('late/Plugin.php', 'namespace Late; class Plugin {}');
$autoload = ['psr-4' => ['App\\' => 'src/'], 'classmap' => ['old/'], 'files' => ['helpers.php']];
file_put_contents("$root/composer.json", json_encode(['autoload' => $autoload]));
$folder = escapeshellarg($root);
$environment = "env -i PATH=\"\$PATH\" COMPOSER_HOME=$folder COMPOSER_DISABLE_NETWORK=1";
exec("$environment composer dump-autoload --no-interaction --no-plugins -d $folder 2>&1", $output, $status);
$status && exit(implode("\n", $output));

$early = new Pool(1);
$early->submit('time')->await();
$loader = require "$root/vendor/autoload.php";
$loader->addPsr4('Extra\\', "$root/extra");

$task = fn () => [helper(), HELPED, new App\Model\User(), class_exists('Extra\Plugin')];
foreach ([$early, new Pool(1), new Pool(1, bootstrap: "$root/vendor/autoload.php")] as $pool) {
    echo json_encode($pool->submit($task)->await()), "\n";
}
echo json_encode($early->submit(fn () => (new Pool(1))->submit($task)->await())->await()), "\n";
echo $early->submit(fn () => (require "$root/vendor/autoload.php")::class)->await(), "\n";

$loader->addPsr4('Late\\', "$root/late");
$early->reload();
var_dump($early->submit('class_exists', 'Late\Plugin')->await());
?>
--EXPECT--
[["set by a file"],1,{"name":"Ann"},true]
[["set by a file"],1,{"name":"Ann"},true]
[["set by a file"],1,{"name":"Ann"},true]
[["set by a file"],1,{"name":"Ann"},true]
Composer\Autoload\ClassLoader
bool(true)
