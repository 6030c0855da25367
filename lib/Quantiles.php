<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Counts values to the three significant digits that are shown, so that memory does not grow with their number. */
final class Quantiles
{
    /** @var array<string, int> */
    private array $counts = [];

    public function add(float $value): void
    {
        $rounded = sprintf('%.2e', $value);
        $this->counts[$rounded] = ($this->counts[$rounded] ?? 0) + 1;
    }

    public function median(): float
    {
        $count = array_sum($this->counts);
        return ($this->atRank(intdiv($count + 1, 2)) + $this->atRank(intdiv($count, 2) + 1)) / 2;
    }

    /** The smallest value that this share of the values do not exceed. */
    public function percentile(int $percent): float
    {
        return $this->atRank(intdiv(array_sum($this->counts) * $percent + 99, 100));
    }

    private function atRank(int $rank): float
    {
        ksort($this->counts, SORT_NUMERIC);
        foreach ($this->counts as $value => $count) {
            $rank -= $count;
            if ($rank <= 0) {
                return (float) $value;
            }
        }
        return NAN;
    }
}
