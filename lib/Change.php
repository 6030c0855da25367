<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** One measure of a label, or of one of its tasks, in runs A and B. */
final class Change
{
    /** @param string $scope Which tasks it is about. */
    public function __construct(
        public readonly string $label,
        public readonly string $scope,
        public readonly Measure $measure,
        public readonly float $before,
        public readonly float $after,
    ) {
    }

    public function growth(): float
    {
        return $this->after - $this->before;
    }

    /** Infinite for a change from nothing. */
    public function percent(): float
    {
        return fdiv(100 * $this->growth(), abs($this->before));
    }

    /** @return array<string, string> */
    public function row(string $scopeHeading): array
    {
        return [
            'verdict' => $this->measure->verdict($this->growth() > 0),
            'measure' => $this->measure->value,
            'A' => $this->measure->format($this->before),
            'B' => $this->measure->format($this->after),
            'change' => is_finite($this->percent()) ? sprintf('%+.0f%%', $this->percent()) : 'new',
            $scopeHeading => $this->scope,
            'label' => $this->label,
        ];
    }
}
