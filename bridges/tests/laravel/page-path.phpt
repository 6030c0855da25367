--TEST--
The manual's page on Laravel works as written, with the library from a path repository
--FILE--
<?php

require __DIR__ . '/../page.inc';

echo follow_page('laravel.md', fromArchive: false), " outputs were compared\n";
?>
--EXPECT--
the library is a link
the server has run the request's tasks
the server ends with status 0
3 outputs were compared
