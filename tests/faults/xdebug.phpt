--TEST--
With Xdebug loaded, a fatal error goes into the WorkerError and is not printed
--SKIPIF--
<?php

is_file(ini_get('extension_dir') . '/xdebug.so') || exit('skip needs Xdebug');
?>
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

$script = <<<'PHP'
    $pool = new TaskPool\Pool(1);
    try {
        $pool->submit(fn () => eval('function twice() {} function twice() {}'))->await();
    } catch (TaskPool\WorkerError $error) {
        echo $error->getMessage(), "\n";
    }
    echo $pool->submit(fn () => extension_loaded('xdebug') && error_reporting() & E_ERROR ? 'both hold' : '')->await();
    PHP;
$settings = ['-dzend_extension=xdebug', '-dxdebug.mode=develop', '-ddisplay_errors=1'];
passthru(php_command(...$settings, ...['-r', $script]) . ' 2>&1');
?>
--EXPECTF--
%sCannot redeclare %Stwice()%s
both hold
