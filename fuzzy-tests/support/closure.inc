<?php

// Declarations of the submitter that generated closures use.
// phpcs:disable PSR1.Classes.ClassDeclaration

final class Counter
{
    public const STEP = 3;
    public const TABLE = [4, 5, 'six' => self::STEP * 2];

    public function __construct(private int $count = 1)
    {
    }

    public static function twice(int $number): int
    {
        return $number * 2;
    }

    public function add(int $amount = self::STEP): int
    {
        return $this->count = ($this->count + $amount) % 1009;
    }
}

enum Level: int
{
    case Low = 1;
    case High = 9;
}

function mix(int $first, int $second = Counter::STEP, int ...$rest): int
{
    return ($first * 31 + $second + array_sum($rest)) % 1009;
}

function bump(int &$number): void
{
    $number++;
}
