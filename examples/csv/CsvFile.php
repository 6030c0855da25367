<?php

declare(strict_types=1);

namespace Example;

/**
 * A UTF-8 CSV file with a header. Finding where records end is cheap and must be done in order: records() does it.
 * Splitting one into fields is slow: fields() does it, in any worker, since this object holds no open file.
 */
final class CsvFile
{
    private const MAX_RECORD_BYTES = 1 << 20;
    /** Divides MAX_RECORD_BYTES, so that a line that is too long is cut at exactly that length. */
    private const PIECE_BYTES = 1 << 11;
    private const MAX_HEADER_LINE = 20;

    private string $delimiter;
    private int $headerLine;
    private int $width;
    /** @var array<string, int> */
    private array $positions;

    /** @param list<string> $columns What the header must name, in any order and case. */
    public function __construct(private readonly string $path, array $columns)
    {
        foreach ($this->lines() as $line => $text) {
            foreach ([',', ';', "\t", '|'] as $this->delimiter) {
                $names = array_map(strtolower(...), $this->split(preg_replace('/^\xEF\xBB\xBF/', '', $text)));
                if (array_diff($columns, $names) === []) {
                    $this->useHeader($line, $names, $columns);
                    return;
                }
            }
            if ($line === self::MAX_HEADER_LINE) {
                break;
            }
        }
        throw $this->error(1, 'expected a header with the columns ' . implode(', ', $columns));
    }

    /** @return \Generator<int, string> The records after the header, by line number. Empty ones are left out. */
    public function records(): \Generator
    {
        $other = '[^' . preg_quote($this->delimiter) . ']';
        $quoted = '(?:(?=' . $other . ')\s)*+"(?:[^"]++|"")*+';
        $endsInQuotes = "/^(?:(?:$quoted\"|(?!$quoted))$other*+.)*+$quoted\\z/s";
        $record = '';
        foreach ($this->lines() as $line => $text) {
            if ($line <= $this->headerLine) {
                continue;
            }
            $start = $record === '' ? $line : $start;
            $record .= $text;
            if (!str_contains($record, '"') || !preg_match($endsInQuotes, $record)) {
                if (trim($record, " \r\n\t\"$this->delimiter") !== '') {
                    yield $start => $record;
                }
                $record = '';
            } elseif (strlen($record) > self::MAX_RECORD_BYTES) {
                break;
            }
        }
        if ($record !== '') {
            throw $this->error($start, 'a quote is not closed within 1 MB');
        }
    }

    /** @return array<string, string> The values of the columns that the constructor asked for. */
    public function fields(int $line, string $record): array
    {
        if (!mb_check_encoding($record, 'UTF-8')) {
            throw $this->error($line, 'the text is not UTF-8; save the file as UTF-8');
        }
        $values = $this->split($record);
        if (count($values) !== $this->width) {
            throw $this->error($line, count($values) . " fields, but the header has $this->width");
        }
        return array_map(static fn (int $position): string => $values[$position], $this->positions);
    }

    public function error(int $line, string $problem): \UnexpectedValueException
    {
        return new \UnexpectedValueException("$this->path, line $line: $problem");
    }

    private function useHeader(int $line, array $names, array $columns): void
    {
        if (count(array_intersect($names, $columns)) > count($columns)) {
            throw $this->error($line, 'the header names a column twice');
        }
        $this->headerLine = $line;
        $this->width = count($names);
        $this->positions = array_intersect_key(array_flip($names), array_flip($columns));
    }

    /** @return list<string> */
    private function split(string $record): array
    {
        $values = str_getcsv($record, $this->delimiter, escape: '');
        return array_map(static fn (?string $value): string => trim($value ?? ''), $values);
    }

    /** @return \Generator<int, string> */
    private function lines(): \Generator
    {
        $file = is_file($this->path) ? fopen($this->path, 'r') : false;
        if ($file === false) {
            throw new \UnexpectedValueException("$this->path is not a readable file");
        }
        for ($line = 1; ($text = self::readLine($file)) !== ''; $line++) {
            $problem = match (true) {
                str_contains($text, "\0") => 'the text is UTF-16 or binary; save the file as UTF-8',
                $line === 1 && str_contains(rtrim($text), "\r") => 'lines end in CR; save the file with LF or CRLF',
                strlen($text) === self::MAX_RECORD_BYTES => 'the line is longer than 1 MB',
                default => null,
            };
            yield $line => $problem === null ? $text : throw $this->error($line, $problem);
        }
    }

    /**
     * At most MAX_RECORD_BYTES of the next line. In pieces, since fgets() allocates its whole limit for each call.
     *
     * @param resource $file
     */
    private static function readLine(mixed $file): string
    {
        $text = '';
        do {
            $text .= $piece = fgets($file, self::PIECE_BYTES + 1);
        } while ($piece !== false && $piece[-1] !== "\n" && strlen($text) < self::MAX_RECORD_BYTES);
        return $text;
    }
}
