--TEST--
Every PHP example in the README and the manual prints what its page says
--SKIPIF--
<?php

if (!extension_loaded('pcntl')) {
    die('skip needs pcntl');
}
?>
--FILE--
<?php

require __DIR__ . '/checker.inc';

chdir(__DIR__ . '/../..');
$count = 0;
foreach (['README.md', ...glob('docs/*.md')] as $page) {
    $count += check_page($page, file_get_contents($page));
}
echo $count >= 20 ? "the examples have run\n" : "only $count examples were found\n";
?>
--EXPECT--
the examples have run
