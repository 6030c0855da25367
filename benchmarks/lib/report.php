<?php

/** A row is what Runner::compare() returns. */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

function figure(float $value, string $unit): string
{
    if ($unit !== 's') {
        return sprintf($unit === 'B' ? '%.0f B' : '%.2f%%', $value);
    }
    foreach (['s' => 1, 'ms' => 1e-3, 'µs' => 1e-6, 'ns' => 1e-9] as $name => $size) {
        if ($value >= $size || $name === 'ns') {
            break;
        }
    }
    return sprintf('%.*f %s', max(0, 2 - (int) log10(max(1, $value / $size))), $value / $size, $name);
}

/** @return list<string> */
function cells(array $row): array
{
    $cells = [$row['title'], figure($row['ours'], $row['unit'])];
    if ($row['other'] === null) {
        return [...$cells, '', '', ''];
    }
    $ratio = $row['theirs'] / $row['ours'];
    $verdict = $ratio < $row['target'] ? ', missed' : '';
    $target = $row['target'] === null ? '' : sprintf('%.3g%s', $row['target'], $verdict);
    return [...$cells, $row['other'] . ' ' . figure($row['theirs'], $row['unit']), sprintf('%.2f', $ratio), $target];
}

function as_text(array $row): string
{
    [$title, $ours, $theirs, $ratio, $target] = cells($row);
    $aim = $target ? "(target $target)" : '';
    return rtrim(sprintf('%-58s %10s  %-34s %6s  %s', $title, $ours, $theirs, $ratio, $aim)) . "\n";
}

function as_markdown(array $rows): string
{
    $lines = ['| Work | taskpool | Compared with | Ratio | Target |', '| --- | --- | --- | --- | --- |'];
    foreach ($rows as $row) {
        $lines[] = '| ' . implode(' | ', cells($row)) . ' |';
    }
    return implode("\n", $lines) . "\n";
}

/** The comparisons with peers and with serial PHP, as an SVG of bars on a logarithmic scale. */
function as_chart(array $rows): string
{
    $rows = array_values(array_filter($rows, fn (array $row): bool => $row['target'] >= 1));
    $x = fn (float $ratio): float => 640 + 45 * log(min(max($ratio, 0.5), 64), 2);
    $height = 22 * count($rows) + 50;
    $svg = "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"980\" height=\"$height\" font-family=\"sans-serif\""
        . " font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        . "<text x=\"640\" y=\"18\">times faster (logarithmic)</text>\n";
    foreach ($rows as $index => $row) {
        $ratio = $row['theirs'] / $row['ours'];
        $svg .= sprintf(
            '<text x="590" y="%1$d" text-anchor="end">%2$s</text><rect x="%3$.1f" y="%4$d" width="%5$.1f" height="14"'
                . ' fill="%6$s"/><text x="%7$.1f" y="%1$d">%8$.1f</text>' . "\n",
            22 * $index + 44,
            htmlspecialchars("{$row['title']}, against {$row['other']}"),
            min($x(1), $x($ratio)),
            22 * $index + 33,
            abs($x($ratio) - $x(1)),
            $ratio >= 1 ? '#2a6fb0' : '#c4562c',
            max($x(1), $x($ratio)) + 5,
            $ratio,
        );
    }
    return $svg . sprintf('<path d="M640 26V%d" stroke="black"/>', $height - 12) . "\n</svg>\n";
}
