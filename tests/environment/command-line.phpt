--TEST--
Tasks see $argv and $argc, and getopt() reads the real command line
--ARGS--
-v --size=4 file
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

function command_line()
{
    global $argv, $argc;
    return [array_slice($argv, 1), $argc, count($_SERVER['argv']), getopt('v', ['size:'])];
}

echo json_encode(in_worker('command_line')), "\n";
array_pop($argv);
$argc--;
$_SERVER['argv'] = [];
echo json_encode(in_worker('command_line')), "\n", json_encode(command_line()), "\n";
?>
--EXPECT--
[["-v","--size=4","file"],4,4,{"v":false,"size":"4"}]
[["-v","--size=4"],3,0,{"v":false,"size":"4"}]
[["-v","--size=4"],3,0,{"v":false,"size":"4"}]
