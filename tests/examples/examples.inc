<?php

require __DIR__ . '/../support/helpers.inc';

/** Runs an example, and returns what it printed, with its exit status unless that is 0. */
function run_example(string $name, string ...$arguments)
{
    exec(php_command(__DIR__ . "/../../examples/$name.php", ...$arguments) . ' 2>&1', $lines, $status);
    return implode("\n", $lines) . ($status === 0 ? '' : " [status $status]") . "\n";
}

function folder_with(array $files)
{
    $folder = temporary_folder();
    foreach ($files as $name => $text) {
        is_dir(dirname("$folder/$name")) || mkdir(dirname("$folder/$name"), recursive: true);
        file_put_contents("$folder/$name", $text);
    }
    return $folder;
}
