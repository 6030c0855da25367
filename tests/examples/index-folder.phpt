--TEST--
A recursive walk with an actor finds the files that are alike
--FILE--
<?php

require __DIR__ . '/examples.inc';

$folder = folder_with(['a' => 'one', 'b' => 'two', 'x/y/z/c' => 'one', 'x/12' => 'three', 'ü v/d' => 'three']);
symlink($folder, "$folder/x/circle");
echo str_replace($folder, '', run_example('index-folder', $folder));
echo run_example('index-folder', "$folder/missing");
?>
--EXPECTF--
/a = /x/y/z/c
/x/12 = /ü v/d
5 files; sets of equal ones: 2
FilesystemIterator::__construct(%S): Failed to open directory: No such file or directory [status 1]
