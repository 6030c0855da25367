--TEST--
A worker's run of Composer's files undoes nothing that the script set after its own
--SKIPIF--
<?php

if (!extension_loaded('mbstring') || !setlocale(LC_ALL, 'C.UTF-8')) {
    exit('skip needs mbstring and the C.UTF-8 locale');
}
?>
--FILE--
<?php

require __DIR__ . '/files.inc';

write_code('vendor/composer/autoload_real.php', '
    class Package { public $context; }
    stream_wrapper_register("package", "Package");
    $_ENV["SEEN"] = $_ENV["MODE"] ?? "nothing";
    $_ENV["MODE"] = "package";
    putenv("MODE=package");
    umask(0);
    setlocale(LC_TIME, "C");
    mb_internal_encoding("ASCII");');
require write_code('vendor/autoload.php', 'require_once __DIR__ . "/composer/autoload_real.php";');

function state()
{
    $process = [getenv('MODE'), decoct(umask()), setlocale(LC_TIME, '0')];
    return json_encode([$_ENV['SEEN'], $_ENV['MODE'], ...$process, mb_internal_encoding()]) . "\n";
}

$_ENV['MODE'] = 'script';
putenv('MODE=script');
umask(0o027);
setlocale(LC_TIME, 'C.UTF-8');
mb_internal_encoding('UTF-8');
echo in_worker('state'), state();
?>
--EXPECT--
["nothing","script","script","27","C.UTF-8","UTF-8"]
["nothing","script","script","27","C.UTF-8","UTF-8"]
