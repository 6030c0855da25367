--TEST--
Settings that functions other than ini_set() change are inherited too
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

in_worker('time');
gc_disable();
var_dump(in_worker('gc_enabled'));
ignore_user_abort(true);
var_dump(in_worker('ignore_user_abort'));
ini_set('date.timezone', 'Asia/Tokyo');
var_dump(in_worker('date_default_timezone_get'));
ini_set('default_charset', 'ISO-8859-1');
var_dump(in_worker('htmlentities', "\xe9"));
?>
--EXPECT--
bool(false)
int(1)
string(10) "Asia/Tokyo"
string(8) "&eacute;"
