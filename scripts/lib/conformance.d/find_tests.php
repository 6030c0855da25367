<?php

declare(strict_types=1);

namespace Conformance;

/** @param list<string> $paths @return array<string, string> The files, by their names below $root. */
function find_tests(string $root, array $paths): array
{
    $tests = [];
    foreach ($paths as $path) {
        $path = realpath("$root/$path") ?: throw new \InvalidArgumentException("There is no $path in Zend/tests");
        $files = is_dir($path) ? new \RecursiveIteratorIterator(new \RecursiveDirectoryIterator($path)) : [$path => 1];
        foreach (preg_grep('/\.phpt$/', array_keys(iterator_to_array($files))) as $file) {
            $tests[substr($file, strlen($root) + 1)] = $file;
        }
    }
    ksort($tests);
    return $tests;
}
