--TEST--
Worker processes share OPcache, and one that starts after reload() follows a changed link
--SKIPIF--
<?php

require __DIR__ . '/template.inc';

skip_without_templates();
if (!extension_loaded('Zend OPcache')) {
    exit('skip needs OPcache');
}
?>
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.file_update_protection=0
opcache.revalidate_freq=0
opcache.force_restart_timeout=1
--FILE--
<?php

require __DIR__ . '/template.inc';

$folder = realpath(temporary_folder());
foreach (['old', 'new'] as $release) {
    mkdir("$folder/$release");
    file_put_contents("$folder/$release/library.php", "<?php return '$release';");
}
symlink("$folder/old", "$folder/current");
$load = fn () => require "$folder/current/library.php";

$pool = process_pool(2);
$isCached = fn () => opcache_is_script_cached("$folder/old/library.php");
echo json_encode([$pool->broadcast($isCached), $pool->submit($load)->await(30), $pool->broadcast($isCached)]), "\n";

exec('ln -sfn new ' . escapeshellarg("$folder/current"));
$pool->reload(wait: true);
kill_a_worker($pool);
echo 'linked: ', json_encode($pool->broadcast($load)), "\n";

file_put_contents("$folder/new/library.php", "<?php return 'edited';");
touch("$folder/new/library.php", time() - 100);
$pool->reload(wait: true);
echo 'edited: ', json_encode($pool->broadcast($load)), "\n";

// OPcache would kill the workers that keep it from restarting after a reset, once this many seconds have passed.
echo json_encode($pool->broadcast('ini_get', 'opcache.force_restart_timeout')), "\n";
$pool->submit('opcache_reset')->await(30);
kill_a_worker($pool);
echo 'reset: ', json_encode($pool->broadcast($load)), "\n";
?>
--EXPECT--
[[false,false],"old",[true,true]]
linked: ["new","new"]
edited: ["edited","edited"]
["0","0"]
reset: ["edited","edited"]
