<?php

// main.php TESTS [PATH…] -- PHP_OPTIONS…: judges the tests in a scratch copy of Zend/tests, and prints the report.
// The caller prepends PHP-Parser's autoloader.

declare(strict_types=1);

namespace Conformance;

use TaskPool\Pool;

foreach (['Excluded', 'Run', 'Test', 'Transcript', 'Verdict', 'Wrapper', 'find_tests'] as $file) {
    require __DIR__ . "/$file.php";
}

$requiredPercent = 99;
$root = realpath($argv[1]);
$separator = array_search('--', $argv, true);
$options = array_slice($argv, $separator + 1);
$tests = find_tests($root, array_slice($argv, 2, $separator - 2) ?: ['.']);

$counts = array_fill_keys(array_column(Verdict::cases(), 'name'), 0);
$exclusions = [];
$judge = static fn (string $path): array => Test::judge($path, $options);
foreach ((new Pool())->stream($judge, $tests, batchSize: 1) as $name => [$verdict, $explanation]) {
    $counts[$verdict->name]++;
    if ($verdict === Verdict::Excluded) {
        $exclusions[] = $explanation;
    } elseif ($verdict !== Verdict::Agrees) {
        $indented = str_replace(["$root/", "\n"], ['', "\n    "], rtrim($explanation));
        echo strtoupper($verdict->name), " $name\n    $indented\n";
    }
}

$failed = $counts['Differs'] + $counts['Crashes'];
$compared = $counts['Agrees'] + $failed;
$percent = 100 * $counts['Agrees'] / max($compared, 1);
printf("\n%d tests, of which %d cannot be wrapped:\n", count($tests), count($exclusions));
foreach (array_count_values($exclusions) as $reason => $count) {
    printf("%6d  %s\n", $count, $reason);
}
printf("%d compared: %.2f%% agree (%d%% must), ", $compared, $percent, $requiredPercent);
printf("%d differ, %d crash (none may)\n", $counts['Differs'], $counts['Crashes']);
printf("%d passed, %d failed\n", $counts['Agrees'], $failed);
exit($percent >= $requiredPercent && $counts['Crashes'] === 0 ? 0 : 1);
