--TEST--
A running worker follows the submitter's locale in ctype functions and regular expressions
--SKIPIF--
<?php

if (!extension_loaded('ctype') || !is_executable('/usr/bin/localedef') || !is_file('/usr/share/i18n/locales/i18n')) {
    exit('skip needs ctype, localedef and the sources of locales');
}
exec('ldd ' . escapeshellarg(PHP_BINARY) . ' 2>&1', $libraries);
if (!str_contains(implode($libraries), 'libc.so.6')) {
    exit('skip needs glibc');
}
?>
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

$folder = temporary_folder();
file_put_contents("$folder/source", "LC_CTYPE\nlower <U0061>;<U00E4>\nEND LC_CTYPE\n");
exec("localedef -c -f ISO-8859-1 -i $folder/source $folder/latin 2>&1");

$classify = fn () => json_encode([ctype_alpha("\xe4"), preg_match('/\w/', "\xe4")]) . "\n";
echo in_worker($classify);
putenv("LOCPATH=$folder");
echo setlocale(LC_CTYPE, 'latin'), "\n", $classify(), in_worker($classify);
setlocale(LC_CTYPE, 'C');
echo in_worker($classify);
?>
--EXPECT--
[false,0]
latin
[true,1]
[true,1]
[false,0]
