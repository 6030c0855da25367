<?php

// Counts the words in a folder's files, first on one core and then on all of them.
// Usage: scripts/php examples/quickstart.php [FOLDER]    (default: the C headers that came with PHP)

declare(strict_types=1);

use TaskPool\Pool;

/** @return array{int, int} The number of words in the file, and of different ones. */
function count_words(string $path): array
{
    $text = file_get_contents($path);
    if ($text === false) {
        throw new RuntimeException("Cannot read $path");
    }
    // Text that is not UTF-8 is read byte by byte.
    preg_match_all(preg_match('//u', $text) ? '/[\pL\pM]+/u' : '/[a-z\x80-\xff]+/i', strtolower($text), $words);
    return [count($words[0]), count(array_count_values($words[0]))];
}

$folder = $argv[1] ?? PHP_PREFIX . '/include/php';
if (!is_dir($folder)) {
    fwrite(STDERR, "$folder is not a folder\n");
    exit(2);
}
$files = new RecursiveIteratorIterator(new RecursiveDirectoryIterator($folder));
$paths = array_values(array_filter(array_keys(iterator_to_array($files)), is_file(...)));
// The largest go first. One that began last would leave the other cores idle until it ends.
$sizes = array_map(filesize(...), $paths);
array_multisort($sizes, SORT_DESC, $paths);

$start = hrtime(true);
$serial = array_map(count_words(...), $paths);
$serialTime = (hrtime(true) - $start) / 1e6;

$start = hrtime(true);
$pool = new Pool();
$parallel = $pool->map(count_words(...), $paths);
$parallelTime = (hrtime(true) - $start) / 1e6;

if ($parallel !== $serial) {
    fwrite(STDERR, "The parallel result differs from the serial one\n");
    exit(1);
}
printf("%d words in %d files under %s\n", array_sum(array_column($parallel, 0)), count($paths), $folder);
printf("serial:   %.0f ms\n", $serialTime);
printf("parallel: %.0f ms on %d workers, with the same result\n", $parallelTime, $pool->stats()->workers);
