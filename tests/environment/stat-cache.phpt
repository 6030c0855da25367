--TEST--
A task sees files and links as they are, whatever an earlier task saw
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

$folder = temporary_folder();
file_put_contents("$folder/short", '1');
file_put_contents("$folder/long", '123');
symlink("$folder/short", "$folder/link");
$look = fn () => json_encode([is_link("$folder/link"), @filesize("$folder/link"), basename(realpath("$folder/link"))]);

echo in_worker($look), "\n";
file_put_contents("$folder/short", '12');
echo in_worker($look), "\n";
unlink("$folder/link");
symlink("$folder/long", "$folder/link");
echo in_worker($look), "\n";
unlink("$folder/link");
echo in_worker($look), "\n";
?>
--EXPECT--
[true,1,"short"]
[true,2,"short"]
[true,3,"long"]
[false,false,""]
