--TEST--
The manual's page on Symfony works as written, with the library from its archive
--SKIPIF--
<?php

if (!is_file(PHP_EXTENSION_DIR . '/zip.so')) {
    exit('skip Composer needs the zip extension to read an archive');
}
?>
--FILE--
<?php

require __DIR__ . '/../page.inc';

echo follow_page('symfony.md', fromArchive: true), " outputs were compared\n";
?>
--EXPECT--
the library is a dir
the server has run the request's tasks
the server ends with status 0
3 outputs were compared
