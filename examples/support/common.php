<?php

// What the examples share: finding libraries and files, timing, and the comparison with the serial result.

declare(strict_types=1);

function fail(string $message): never
{
    fwrite(STDERR, "$message\n");
    exit(1);
}

/** Loads a library as Debian installs it. Under Composer, this would be `require 'vendor/autoload.php'`. */
function require_library(string $folder, string $package): void
{
    $autoloader = "/usr/share/php/$folder/autoload.php";
    if (!is_file($autoloader)) {
        fail("This example needs a library: apt-get install $package");
    }
    // Debian's autoloaders find each other through the include path.
    set_include_path('/usr/share/php');
    // They were written for Debian's PHP, and a newer one finds much to deprecate. Workers inherit both settings.
    error_reporting(error_reporting() & ~E_DEPRECATED);
    require_once $autoloader;
}

/** @return array<string, string> The paths of the files, by their names below $folder. */
function find_files(string $folder, string $extension): array
{
    if (!is_dir($folder)) {
        fail("$folder is not a folder");
    }
    $paths = [];
    $files = new RecursiveIteratorIterator(new RecursiveDirectoryIterator($folder));
    foreach ($files as $path => $file) {
        if ($file->isFile() && $file->getExtension() === $extension) {
            $paths[$files->getSubPathname()] = $path;
        }
    }
    ksort($paths);
    return $paths ?: fail("$folder has no .$extension files");
}

function read_file(string $path): string
{
    $text = file_get_contents($path);
    return $text === false ? throw new RuntimeException("Cannot read $path") : $text;
}

/** @return array{mixed, float} What $work returns, and its time in milliseconds. */
function timed(callable $work): array
{
    $start = hrtime(true);
    return [$work(), (hrtime(true) - $start) / 1e6];
}

function report(bool $same, float $serialTime, float $parallelTime, TaskPool\Pool $pool): void
{
    if (!$same) {
        fail('The parallel result differs from the serial one');
    }
    printf("serial:   %.0f ms\n", $serialTime);
    printf("parallel: %.0f ms on %d workers, with the same result\n", $parallelTime, $pool->stats()->workers);
}
