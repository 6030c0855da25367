--TEST--
A setting that PHP warns of at start-up does not harm a new worker
--EXTENSIONS--
mbstring
--SKIPIF--
<?php

if (!PHP_ZTS || PHP_VERSION_ID < 80400) {
    echo 'skip needs threads, and a PHP that can run a script with this setting';
}
?>
--INI--
zend.multibyte=1
zend.script_encoding=pass
--FILE--
<?php

echo (new TaskPool\Pool(1))->submit('strrev', 'ko')->await(), "\n";
?>
--EXPECTF--
%Aok
