<?php

declare(strict_types=1);

namespace TaskPool\Benchmarks;

/** One piece of work. A contender is "SUITE:FUNCTION[:ARGUMENT...]", a function in suites/SUITE.php. */
final class Comparison
{
    /**
     * @param array<string, array{string, ?float}> $others Name => its contender, and the ratio that we aim for.
     * @param string $unit What the contenders return: "s", "B" or "%".
     * @param ?string $condition "jit", "one CPU" or "busy neighbour".
     */
    public function __construct(
        public readonly string $title,
        public readonly string $ours,
        public readonly array $others,
        public readonly string $unit = 's',
        public readonly ?string $condition = null,
    ) {
    }
}
