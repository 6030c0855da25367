<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

final class ModelChannel
{
    /** @var list<int> */
    public array $values = [];
    public bool $closed = false;

    public function __construct(public readonly string $variable, public readonly ?int $capacity)
    {
    }

    public function hasRoom(): bool
    {
        return count($this->values) < ($this->capacity ?? PHP_INT_MAX);
    }
}
