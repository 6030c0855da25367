<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Right-aligned columns, and then a label: last, so that its width on the screen does not matter. */
final class Table
{
    /** @param non-empty-list<array<string, int|string>> $rows Cells under their headings. */
    public static function render(array $rows): string
    {
        $lines = [array_keys($rows[0]), ...array_map(array_values(...), $rows)];
        $format = '';
        for ($column = 0; $column < count($rows[0]) - 1; $column++) {
            $format .= '%' . max(array_map(strlen(...), array_map(strval(...), array_column($lines, $column)))) . 's  ';
        }
        $text = '';
        foreach ($lines as $cells) {
            $text .= Terminal::safe(vsprintf("$format%s", $cells)) . "\n";
        }
        return $text;
    }
}
