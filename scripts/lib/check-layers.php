<?php

/**
 * Checks the structure of src/: a folder includes only those below it, and no files call each other in a circle.
 * It prints each fault, and exits with 1 if there is one.
 */

declare(strict_types=1);

namespace TaskPool\Scripts;

const LAYERS = [
    'api', 'remote', 'submit', 'backend', 'worker', 'wait',
    'value', 'code', 'observe', 'engine', 'sched', 'pprof', 'base',
];
/** The parts of one recursive codec call each other, as the values that they handle nest. */
const CODECS = ['~^value/encode~', '~^value/decode~', '~^code/(literal|materialize|snapshot)\.c~'];

/** @return array<string, string> The path below src/ => the code, without comments. */
function read_sources(string $root): array
{
    $sources = [];
    foreach (new \RecursiveIteratorIterator(new \RecursiveDirectoryIterator($root)) as $path => $_) {
        if (preg_match('~/.*\.[ch]$~', $name = substr($path, strlen($root) + 1))) {
            $sources[$name] = (string) preg_replace('~/\*.*?\*/~s', '', (string) file_get_contents($path));
        }
    }
    return $sources;
}

/**
 * @param array<string, string> $sources
 * @return \Generator<string>
 */
function find_upward_includes(array $sources): \Generator
{
    $depths = array_flip(LAYERS);
    foreach ($sources as $name => $code) {
        $depth = $depths[strstr($name, '/', true)] ?? null;
        if ($depth === null) {
            yield "$name is in a folder that has no place among the layers";
        }
        preg_match_all('~^#include "((\w+)/.*)"~m', $code, $includes, PREG_SET_ORDER);
        foreach ($includes as [, $header, $folder]) {
            if (($depths[$folder] ?? PHP_INT_MAX) < $depth) {
                yield "$name includes $header, which is in a higher layer";
            }
        }
    }
}

/**
 * @param array<string, string> $sources
 * @return array<string, list<string>> A C file => the others whose functions and variables it uses.
 */
function find_uses(array $sources): array
{
    $sources = array_filter($sources, fn (string $name): bool => str_ends_with($name, '.c'), ARRAY_FILTER_USE_KEY);
    $homes = [];
    foreach ($sources as $name => $code) {
        preg_match_all('~^(?!static|typedef|extern)\w[^;(){}=\n]*?\b(tp_\w+)\s*[(=;[]~m', $code, $definitions);
        $homes += array_fill_keys($definitions[1], $name);
    }
    $uses = [];
    foreach ($sources as $name => $code) {
        preg_match_all('~\btp_\w+~', $code, $words);
        $uses[$name] = array_values(array_diff(array_intersect_key($homes, array_flip($words[0])), [$name]));
    }
    return $uses;
}

/**
 * @param array<string, list<string>> $uses
 * @return array<string, true>
 */
function find_reachable(array $uses, string $from): array
{
    for ($reached = [], $next = $uses[$from]; $name = array_pop($next);) {
        array_push($next, ...(isset($reached[$name]) ? [] : $uses[$name]));
        $reached[$name] = true;
    }
    return $reached;
}

/**
 * @param array<string, list<string>> $uses
 * @return \Generator<string>
 */
function find_circles(array $uses): \Generator
{
    foreach ($uses as $name => $used) {
        foreach (array_unique($used) as $other) {
            $hasBoth = fn (string $codec): bool => preg_match($codec, $name) && preg_match($codec, $other);
            if (!array_filter(CODECS, $hasBoth) && isset(find_reachable($uses, $other)[$name])) {
                yield "$name uses $other, which leads back to it";
            }
        }
    }
}

$sources = read_sources(dirname(__DIR__, 2) . '/src');
$faults = [...find_upward_includes($sources), ...find_circles(find_uses($sources))];
echo implode('', array_map(fn (string $fault): string => "$fault\n", $faults));
exit($faults ? 1 : 0);
