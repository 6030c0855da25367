<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

use Random\Randomizer;

/**
 * A generator's only source of decisions. It records them as a tree, and can replay an edited tree: there a missing
 * number is 0, which generators take for the simplest choice. So every smaller tree gives a valid, smaller case.
 */
final class Choices
{
    /** @var list<int> */
    private array $numbers = [];
    /** @var list<Choices> */
    private array $parts = [];

    /** @param array{list<int>, list<array>} $script */
    public function __construct(private readonly ?Randomizer $random, private readonly array $script = [[], []])
    {
    }

    public function int(int $least, int $most): int
    {
        $number = $this->random?->getInt(0, $most - $least) ?? $this->script[0][count($this->numbers)] ?? 0;
        return $least + ($this->numbers[] = $number % ($most - $least + 1));
    }

    public function oneIn(int $count): bool
    {
        return $this->int(1, $count) === $count;
    }

    public function pick(array $options): mixed
    {
        return array_values($options)[$this->int(0, count($options) - 1)];
    }

    /** @param array<string, int> $weights */
    public function weighted(array $weights): string
    {
        $options = [];
        foreach ($weights as $option => $weight) {
            array_push($options, ...array_fill(0, $weight, $option));
        }
        return $this->pick($options);
    }

    /** Decisions that shrink apart from the rest. */
    public function part(): self
    {
        return $this->parts[] = new self($this->random, $this->script[1][count($this->parts)] ?? [[], []]);
    }

    /** @return list<Choices> Up to $most parts, any of which shrinking may remove. */
    public function parts(int $most): array
    {
        $list = $this->part();
        $count = $this->random?->getInt(0, $most) ?? min($most, count($list->script[1]));
        while (count($list->parts) < $count) {
            $list->part();
        }
        return $list->parts;
    }

    public function tree(): array
    {
        return [$this->numbers, array_map(static fn (self $part): array => $part->tree(), $this->parts)];
    }
}
