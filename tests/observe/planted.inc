<?php

namespace App;

final class Cache
{
    public static array $items = [];
    public static array $settings = ['name' => 'app', 'seen' => []];
    public static string $text = '';
    public static ?object $service = null;

    public static function remember(): void
    {
        static $calls = [];
        $calls[] = new \stdClass();
    }
}

final class Logger
{
    private array $records = [];

    public function log(): void
    {
        $this->records[] = ['at' => hrtime(true), 'text' => random_bytes(20)];
    }
}

final class Container
{
    public array $services = [];

    public function __construct(public ?Container $parent = null)
    {
    }
}

function render(): void
{
    static $memo = [];
    $memo['key' . count($memo)] = true;
}

/** The next number, kept where it takes no memory. */
function tick(): int
{
    static $count = 0;
    return $count++;
}
