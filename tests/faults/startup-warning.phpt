--TEST--
A setting that PHP warns of at start-up does not harm a new worker
--EXTENSIONS--
mbstring
--INI--
zend.multibyte=1
zend.script_encoding=pass
--FILE--
<?php

echo (new TaskPool\Pool(1))->submit('strrev', 'ko')->await(), "\n";
?>
--EXPECTF--
%Aok
