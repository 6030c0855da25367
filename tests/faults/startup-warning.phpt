--TEST--
A setting that PHP warns of at start-up does not harm a new worker
--EXTENSIONS--
mbstring
--INI--
mbstring.detect_order=unknown
--FILE--
<?php

echo (new TaskPool\Pool(1))->submit('strrev', 'ko')->await(), "\n";
?>
--EXPECTF--
%Aok
