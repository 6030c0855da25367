<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** A small text plot of a heap over two windows. */
final class Plot
{
    private const ROWS = 8;
    private const COLUMNS = 60;

    /** @param list<int> $samples Bytes, at even steps. */
    public static function draw(array $samples): string
    {
        if (!$samples) {
            return "  (no samples)\n";
        }
        [$low, $high] = [min($samples), max($samples)];
        $top = $high > $low ? self::ROWS - 1 : 0;
        $rows = array_fill(0, $top + 1, str_repeat(' ', self::COLUMNS));
        for ($column = 0; $column < self::COLUMNS; $column++) {
            $sample = $samples[(int) round($column * (count($samples) - 1) / (self::COLUMNS - 1))];
            $rows[(int) round(($sample - $low) / max($high - $low, 1) * $top)][$column] = '*';
        }

        // The top is given as a rise, because a leak of a few bytes would not show in a rounded size.
        $scale = [0 => Units::bytes($low)] + [$top => '+' . Units::bytes($high - $low)];
        $text = '';
        for ($row = $top; $row >= 0; $row--) {
            $text .= rtrim(sprintf('%11s |%s', $scale[$row] ?? '', $rows[$row])) . "\n";
        }
        $half = intdiv(self::COLUMNS, 2);
        return $text . sprintf("%12s%s\n", '', str_repeat(str_pad('+', $half, '-'), 2) . '+')
            . sprintf("%14s%-{$half}s%s\n", '', 'first window', 'second window');
    }
}
