<?php

/** Runs one contender, and prints its figure. */

declare(strict_types=1);

[$suite, $function] = $parts = explode(':', $argv[1]);
require __DIR__ . '/work.php';
require __DIR__ . "/../suites/$suite.php";
echo ("TaskPool\\Benchmarks\\$function")(...array_map(
    fn (string $part): int|string => is_numeric($part) ? (int) $part : $part,
    array_slice($parts, 2),
));
