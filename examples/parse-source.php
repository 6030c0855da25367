<?php

// Parses a source tree with PHP-Parser. The syntax trees come back from the workers as the library's own objects.
// Usage: scripts/php examples/parse-source.php [FOLDER]    (default: PHP-Parser's own source)

declare(strict_types=1);

use PhpParser\Node;
use PhpParser\NodeFinder;
use PhpParser\ParserFactory;
use TaskPool\Pool;

require __DIR__ . '/support/common.php';
require_library('PhpParser', 'php-parser');

/** @return list<Node>|string The file's statements, or its syntax error. */
function parse_file(string $path): array|string
{
    // Each worker makes its own, once.
    static $parser;
    $parser ??= (new ParserFactory())->create(ParserFactory::PREFER_PHP7);
    try {
        return $parser->parse(read_file($path));
    } catch (PhpParser\Error $error) {
        return $error->getMessage();
    }
}

/** A digest of every class, property and shared object in the tree. */
function fingerprint(array|string $tree): string
{
    return hash('xxh128', serialize($tree));
}

$paths = find_files($argv[1] ?? '/usr/share/php/PhpParser', 'php');
// The trees are large and hold no cycles, so the collector would only walk them again and again.
ini_set('memory_limit', '-1');
gc_disable();

[$serial, $serialTime] = timed(fn (): array => array_map(parse_file(...), $paths));

$pool = new Pool();
[$trees, $parallelTime] = timed(fn (): array => $pool->map(parse_file(...), $paths));

foreach (array_filter($trees, is_string(...)) as $name => $error) {
    echo "$name: $error\n";
}
$methods = (new NodeFinder())->findInstanceOf(
    array_merge(...array_values(array_filter($trees, is_array(...)))),
    Node\Stmt\ClassMethod::class,
);
printf("%d methods in %d files\n", count($methods), count($trees));
$same = array_map(fingerprint(...), $trees) === array_map(fingerprint(...), $serial);
report($same, $serialTime, $parallelTime, $pool);
