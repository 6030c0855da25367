<?php

require __DIR__ . '/../values/compare.inc';

/** Writes PHP code to a file in this test's own folder, and returns its path. */
function write_code(string $name, string $code)
{
    static $folder;
    $folder ??= temporary_folder();
    is_dir(dirname("$folder/$name")) || mkdir(dirname("$folder/$name"), recursive: true);
    file_put_contents("$folder/$name", "<?php $code");
    return "$folder/$name";
}
