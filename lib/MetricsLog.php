<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Reads the file that taskpool.metrics_log names, a line at a time. */
final class MetricsLog
{
    private const VERSION = 1;
    private const MAX_LINE_BYTES = 1 << 20;
    private const BOM = "\u{feff}";
    /** No label can hold this, since its quotes are escaped. */
    private const RECORD_START = '/(?=\{"version":)/';
    private const OUTCOMES = ['completed', 'failed', 'cancelled'];
    /** The fields that the commands use. Others may come and go within a version. */
    private const COUNTS = ['pid', 'pool', 'sequence', 'items', 'gcRuns', 'peakBytes', 'argumentBytes', 'resultBytes'];
    private const TIMES = ['wallTime', 'cpuTime', 'gcTime'];

    public function __construct(private readonly string $path)
    {
    }

    /** @return \Generator<array<string, mixed>> One checked record a task. */
    public function tasks(): \Generator
    {
        [$firstCutOff, $cutOffCount] = [null, 0];
        $found = false;
        foreach ($this->lines() as $number => $line) {
            foreach (self::recordsIn($line) as [$text, $record]) {
                if ($record === null && self::looksCutOff($text)) {
                    $firstCutOff ??= $number;
                    $cutOffCount++;
                    continue;
                }
                $fault = is_array($record) ? self::faultOf($record) : self::whyNotAnObject($text);
                yield $fault === null ? $record : throw $this->error($number, $fault);
                $found = true;
            }
        }
        if ($cutOffCount > 0) {
            $which = $cutOffCount === 1 && $firstCutOff === $number && $record === null ? 'last line' : 'line';
            $others = $cutOffCount > 1 ? ' with ' . ($cutOffCount - 1) . ' more' : '';
            Terminal::warn("$this->path, line $firstCutOff: the $which is cut off, and was left out$others");
        }
        if (!$found) {
            throw CommandError::input("$this->path holds no tasks");
        }
    }

    /** @return \Generator<int, string> The lines that are not blank, by number. */
    private function lines(): \Generator
    {
        $stream = Files::open($this->path);
        // fgets() would allocate its whole limit for every line.
        for ($number = 1; ($line = stream_get_line($stream, self::MAX_LINE_BYTES + 1, "\n")) !== false; $number++) {
            if (strlen($line) > self::MAX_LINE_BYTES) {
                throw $this->error($number, 'the line is past the limit of ' . self::MAX_LINE_BYTES . ' bytes');
            }
            $line = trim(str_starts_with($line, self::BOM) ? substr($line, strlen(self::BOM)) : $line, " \t\r");
            if ($line !== '') {
                yield $number => $line;
            }
        }
    }

    /**
     * A line is one record, unless a writer that was cut off left no newline and the next record follows directly.
     * @return non-empty-list<array{string, mixed}> Each record's text, and its value or null.
     */
    private static function recordsIn(string $line): array
    {
        $decode = static fn (string $text): array
            => [$text, json_decode($text, true, flags: JSON_INVALID_UTF8_SUBSTITUTE)];
        $whole = $decode($line);
        $parts = $whole[1] === null ? preg_split(self::RECORD_START, $line, flags: PREG_SPLIT_NO_EMPTY) : [];
        return count($parts) > 1 && self::looksCutOff($parts[0]) ? array_map($decode, $parts) : [$whole];
    }

    /** A record is flat, so a cut one has no closing brace outside its strings. */
    private static function looksCutOff(string $line): bool
    {
        return (bool) preg_match('/^\{(?:[^"{}]++|"(?:[^"\\\\]++|\\\\.?)*+"?)*+$/sD', $line);
    }

    private static function whyNotAnObject(string $line): string
    {
        return match (true) {
            str_starts_with($line, "\xff\xfe"), str_starts_with($line, "\xfe\xff") => 'the log is UTF-16, not UTF-8',
            str_starts_with($line, "\x1f\x8b") => 'the log is gzipped, so unpack it',
            str_contains($line, "}\r{") => 'lines must end in LF or CRLF, not in CR alone',
            default => 'expected one JSON object',
        };
    }

    /** @param array<mixed> $record */
    private static function faultOf(array $record): ?string
    {
        if (!is_int($record['version'] ?? null)) {
            return 'expected an object with a whole number as "version"';
        }
        if ($record['version'] !== self::VERSION) {
            return "unknown format version {$record['version']}: this taskpool reads version " . self::VERSION;
        }
        foreach (self::COUNTS as $field) {
            if (!is_int($record[$field] ?? null) || $record[$field] < 0) {
                return "\"$field\" must be a whole number, 0 or more";
            }
        }
        foreach (self::TIMES as $field) {
            $time = $record[$field] ?? null;
            if (!(is_float($time) || is_int($time)) || $time < 0 || $time > PHP_INT_MAX) {
                return "\"$field\" must be a number of seconds, 0 or more";
            }
        }
        return match (false) {
            is_int($record['retainedBytes'] ?? null) => '"retainedBytes" must be a whole number',
            is_string($record['label'] ?? null) => '"label" must be a string',
            in_array($record['outcome'] ?? null, self::OUTCOMES, true)
                => '"outcome" must be one of ' . implode(', ', self::OUTCOMES),
            default => null,
        };
    }

    private function error(int $line, string $cause): CommandError
    {
        return CommandError::input("$this->path, line $line: $cause");
    }
}
