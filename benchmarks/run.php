<?php

/**
 * Measures taskpool beside its baselines and peers, as ratios of medians from interleaved runs.
 *
 *     scripts/php benchmarks/run.php [--peer FILE]... [--rounds N] [--markdown FILE] [--chart FILE] [NAME]...
 *
 * A peer is parallel.so, swoole.so, or the vendor/autoload.php of a Composer project that has amphp/parallel.
 */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

require __DIR__ . '/lib/Comparison.php';
require __DIR__ . '/lib/Runner.php';
require __DIR__ . '/lib/report.php';

$options = getopt('', ['peer:', 'rounds:', 'markdown:', 'chart:'], $firstName);
$names = array_slice($argv, $firstName);
$comparisons = require __DIR__ . '/comparisons.php';
if ($unknown = array_diff($names, array_keys($comparisons))) {
    fwrite(STDERR, 'No benchmark is called ' . reset($unknown) . '. There are: ');
    fwrite(STDERR, implode(' ', array_keys($comparisons)) . "\n");
    exit(2);
}

$runner = new Runner((array) ($options['peer'] ?? []), max(1, (int) ($options['rounds'] ?? 7)));
$rows = [];
foreach ($names ? array_intersect_key($comparisons, array_flip($names)) : $comparisons as $comparison) {
    foreach ($runner->compare($comparison) as $row) {
        echo as_text($rows[] = $row);
    }
}
if (isset($options['markdown'])) {
    file_put_contents($options['markdown'], as_markdown($rows));
}
if (isset($options['chart'])) {
    file_put_contents($options['chart'], as_chart($rows));
}
