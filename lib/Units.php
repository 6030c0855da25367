<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Quantities to three significant digits. */
final class Units
{
    public static function seconds(float $seconds): string
    {
        return $seconds == 0 ? '0 s' : self::scale($seconds * 1e9, 1000, ['ns', 'us', 'ms', 's']);
    }

    public static function bytes(float $bytes): string
    {
        return self::scale($bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
    }

    /** @param list<string> $units */
    private static function scale(float $value, int $step, array $units): string
    {
        $unit = 0;
        while (round(abs($value)) >= $step && isset($units[$unit + 1])) {
            $value /= $step;
            $unit++;
        }
        $decimals = match (true) {
            abs($value) >= 99.95, $unit === 0 && $value == round($value) => 0,
            abs($value) >= 9.995 => 1,
            default => 2,
        };
        return number_format($value, $decimals, '.', '') . " $units[$unit]";
    }
}
