<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/** A tree of tasks that submit to their own pool and call an actor. check_tree() checks what happens. */
final class Tree
{
    private const WAYS = ['await' => 4, 'await_all' => 2, 'as_completed' => 1, 'map' => 2, 'drop' => 2, 'cancel' => 1];

    private int $count = 0;

    /** @return list<string> */
    public function generate(Choices $choices): array
    {
        return [sprintf(
            'check_tree(%d, %s, cancelAfter: %s, concurrency: %d);',
            $choices->int(1, 3),
            json_encode($this->node($choices->part(), 4), JSON_THROW_ON_ERROR),
            $choices->oneIn(3) ? $choices->pick([0, 300, 3000]) : 'null',
            $choices->pick([1, 1, 2, 8]),
        )];
    }

    /** @return array{int, string, string, int, list<array>} Number, fate, way of waiting, microseconds, children. */
    private function node(Choices $choices, int $depth): array
    {
        return [
            $this->count++,
            $choices->weighted(['return' => 30, 'throw' => 4, 'time out' => 1, 'exit' => 1]),
            $choices->weighted(self::WAYS),
            $choices->pick([0, 0, 50, 500]),
            array_map(fn (Choices $child): array => $this->node($child, $depth - 1), $choices->parts($depth)),
        ];
    }
}
