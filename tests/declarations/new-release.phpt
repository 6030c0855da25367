--TEST--
After a link is switched to a new release, reload() runs that one
--INI--
opcache.enable_cli=1
opcache.validate_timestamps=0
opcache.file_update_protection=0
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/files.inc';

foreach (['old', 'new'] as $release) {
    write_code("$release/Page.php", "class Page { const RELEASE = '$release'; }");
    write_code("$release/view.php", "return '$release';");
    $root = dirname(write_code("$release/start.php", "function release() { return '$release'; }"), 2);
}
symlink('old', "$root/current");
chdir($root);
spl_autoload_register(fn ($class) => $class === 'Page' && require "$root/current/Page.php");
new Page();

$pools = [
    new Pool(1, bootstrap: "$root/current/start.php"),
    new Pool(1, bootstrap: 'current/start.php'),
    new Pool(1, bootstrap: fn () => require_once "$root/current/start.php"),
];
$task = fn () => release() . ' ' . Page::RELEASE . ' ' . require "$root/current/view.php";
foreach ($pools as $pool) {
    echo $pool->submit($task)->await(), "\n";
}

exec('ln -sfn new current && rm -r old');
foreach ($pools as $pool) {
    $pool->reload();
    echo $pool->submit($task)->await(), "\n";
}
?>
--EXPECT--
old old old
old old old
old old old
new new new
new new new
new new new
