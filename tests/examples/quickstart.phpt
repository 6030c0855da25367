--TEST--
The quick start counts the words of a folder's files
--FILE--
<?php

require __DIR__ . '/examples.inc';

$folder = folder_with(['a.txt' => 'One two, one!', 'b/utf8.txt' => 'naïve—café', 'latin1' => "na\xefve", 'c' => '']);
echo run_example('quickstart', $folder);
echo run_example('quickstart', "$folder/missing");
?>
--EXPECTF--
6 words in 4 files under %s
serial:   %d ms
parallel: %d ms on %d workers, with the same result
%s/missing is not a folder [status 2]
