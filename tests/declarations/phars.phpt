--TEST--
Tasks reach a phar under any name or alias
--SKIPIF--
<?php

if (!extension_loaded('phar')) {
    exit('skip needs phar');
}
?>
--INI--
phar.readonly=0
--FILE--
<?php

require __DIR__ . '/files.inc';

function build(string $path, string $stub, ?string $alias = null)
{
    $phar = new Phar($built = "$path.built.phar");
    $name = basename($path, '.phar');
    $phar['code.php'] = "<?php function {$name}_text() { return file_get_contents('text'); } class $name {}";
    $phar['text'] = "text of $name";
    $phar->setStub("<?php $stub __HALT_COMPILER();");
    $alias && $phar->setAlias($alias);
    unset($phar);
    copy($built, $path);
    Phar::unlinkArchive($built);
    return $path;
}

$folder = temporary_folder();
in_worker('time');

require build("$folder/bare", 'Phar::mapPhar();');
require "phar://$folder/bare/code.php";
echo in_worker(fn () => new bare())::class, ', ', in_worker('file_get_contents', "phar://$folder/bare/text"), "\n";

require build("$folder/mapped", 'Phar::mapPhar("by-stub"); require "phar://by-stub/code.php";');
echo in_worker(fn () => new mapped())::class, ', ', in_worker('file_get_contents', 'phar://by-stub/text'), "\n";

Phar::loadPhar(build("$folder/loaded.phar", ''), 'by-call');
echo in_worker('file_get_contents', 'phar://by-call/text'), "\n";

require 'phar://' . build("$folder/named.phar", '', 'by-manifest') . '/code.php';
the_pool()->reload();
echo in_worker('file_get_contents', 'phar://by-manifest/text'), "\n";

Phar::interceptFileFuncs();
echo named_text(), ', ', in_worker('named_text'), "\n";
?>
--EXPECT--
bare, text of bare
mapped, text of mapped
text of loaded
text of named
text of named, text of named
