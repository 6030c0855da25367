<?php

declare(strict_types=1);

namespace TaskPool\Benchmarks;

/** Runs each contender in a process of its own, so that no extension's hooks or threads weigh on another's. */
final class Runner
{
    private const JIT = ['opcache.enable_cli=1', 'opcache.jit=tracing', 'opcache.jit_buffer_size=64M'];

    /** @var array<string, string> Suite => the extension, or Composer's autoload.php, that it needs. */
    private array $peers = [];

    /** @param list<string> $peerFiles */
    public function __construct(array $peerFiles, private readonly int $rounds)
    {
        foreach (self::loadedFiles('parallel|swoole') as $file) {
            $peerFiles[] = $file;
        }
        foreach ($peerFiles as $file) {
            $extension = str_contains(basename($file), 'swoole') ? 'swoole' : 'parallel';
            $this->peers[str_ends_with($file, '.php') ? 'amp' : $extension] = $file;
        }
    }

    /** @return list<array{title: string, unit: string, ours: float, other: ?string, theirs: ?float, target: ?float}> */
    public function compare(Comparison $comparison): array
    {
        $others = array_filter($comparison->others, fn (array $other): bool => $this->canRun($other[0]));
        $contenders = ['' => $comparison->ours] + array_map(fn (array $other): string => $other[0], $others);
        if (!$this->canRun($comparison->ours)) {
            return [];
        }
        $neighbour = $comparison->condition === 'busy neighbour'
            ? proc_open([PHP_BINARY, '-n', '-r', 'for ($end = time() + 300; time() < $end;);'], [], $pipes)
            : null;
        $samples = [];
        try {
            for ($round = 0; $round < $this->rounds; $round++) {
                foreach ($contenders as $name => $contender) {
                    $samples[$name][] = $this->sample($contender, $comparison->condition);
                }
            }
        } finally {
            $neighbour && proc_terminate($neighbour) && proc_close($neighbour);
        }
        $medians = array_map(self::median(...), $samples);
        $rows = [];
        foreach ($others ?: [null => [null, null]] as $name => [, $target]) {
            $rows[] = [
                'title' => $comparison->title, 'unit' => $comparison->unit, 'ours' => $medians[''],
                'other' => $name ?: null, 'theirs' => $name ? $medians[$name] : null, 'target' => $target,
            ];
        }
        return $rows;
    }

    /** @param list<float> $values */
    private static function median(array $values): float
    {
        sort($values);
        return ($values[intdiv(count($values), 2)] + $values[intdiv(count($values) - 1, 2)]) / 2;
    }

    /** @return list<string> */
    private static function loadedFiles(string $names): array
    {
        preg_match_all("~/\\S*/(?:$names)\\.so$~m", (string) @file_get_contents('/proc/self/maps'), $found);
        return array_values(array_unique($found[0]));
    }

    private function canRun(string $contender): bool
    {
        $suite = strstr($contender, ':', true);
        if (str_contains($contender, 'parse') && !is_dir('/usr/share/php/PhpParser')) {
            return false;
        }
        return !in_array($suite, ['parallel', 'swoole', 'amp'], true) || isset($this->peers[$suite]);
    }

    private function sample(string $contender, ?string $condition): float
    {
        $suite = strstr($contender, ':', true);
        $command = $condition === 'one CPU' ? ['taskset', '-c', '0'] : [];
        $peer = $this->peers[$suite] ?? null;
        // A library runs in the same PHP as taskpool does, since it needs that PHP's other extensions.
        $isExtension = $peer && $suite !== 'amp';
        array_push($command, ...($isExtension ? [PHP_BINARY, '-n'] : [__DIR__ . '/../../scripts/php']));
        $settings = ['memory_limit=4G', ...($condition === 'jit' ? self::JIT : [])];
        $loader = $isExtension ? 'extension' : 'auto_prepend_file';
        foreach ($peer ? [...$settings, "$loader=$peer"] : $settings as $one) {
            array_push($command, '-d', $one);
        }
        $process = proc_open([...$command, __DIR__ . '/sample.php', $contender], [1 => ['pipe', 'w']], $pipes);
        $output = stream_get_contents($pipes[1]);
        if (proc_close($process) !== 0 || !is_numeric($output)) {
            throw new \RuntimeException("$contender failed: $output");
        }
        return (float) $output;
    }
}
