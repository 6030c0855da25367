<?php

/** The data and the work that all contenders share. */

declare(strict_types=1);

namespace TaskPool\Benchmarks;

final class Row
{
    public function __construct(
        public int $id,
        public string $name,
        public string $email,
        public float $score,
        public bool $active,
    ) {
    }
}

/** The median time of `$batch`, over the `$operations` that it does, after one call to warm up. */
function seconds_each(int $operations, \Closure $batch, int $repeats = 5): float
{
    $batch();
    for ($times = []; count($times) < $repeats;) {
        $start = hrtime(true);
        $batch();
        $times[] = hrtime(true) - $start;
    }
    sort($times);
    return $times[intdiv($repeats, 2)] / 1e9 / $operations;
}

function seconds_once(\Closure $work): float
{
    $start = hrtime(true);
    $work();
    return (hrtime(true) - $start) / 1e9;
}

/** The time for each of many empty tasks that are all submitted before the first is awaited. */
function pipelined_empty_tasks(\TaskPool\Pool $pool): float
{
    $task = static fn () => null;
    return seconds_each(20_000, function () use ($pool, $task): void {
        for ($futures = [], $i = 0; $i < 20_000; $i++) {
            $futures[] = $pool->submit($task);
        }
        foreach ($futures as $future) {
            $future->await();
        }
    });
}

function payload(string $kind, int $count): mixed
{
    $row = fn (int $id): array => [
        'id' => $id, 'name' => "User $id", 'email' => "user$id@example.com", 'score' => $id / 7 + 0.5,
        'active' => $id % 2 === 0,
    ];
    return match ($kind) {
        'rows' => array_map($row, range(1, $count)),
        'objects' => array_map(fn (int $id): Row => new Row(...$row($id)), range(1, $count)),
        'ints' => range(1, $count),
        'string' => str_repeat('x', $count),
    };
}

function burn(int $steps): int
{
    for ($state = 1; $steps > 0; $steps--) {
        $state = ($state * 31 + $steps) % 1000003;
    }
    return $state;
}

/** @return array{\Closure, list<mixed>} A task and its items. */
function workload(string $kind): array
{
    $burn = static fn (int $steps): int => burn($steps);
    // Most items are light, and every 50th is 100 to 400 times heavier.
    $unevenSteps = fn (int $i): int => $i % 50 ? 3000 : 300_000 * (1 + $i % 200 / 50);
    return match ($kind) {
        'trivial' => [static fn (int $number): int => $number + 1, range(1, 1_000_000)],
        'small' => [$burn, array_fill(0, 20_000, 1200)],
        'uneven' => [$burn, array_map($unevenSteps, range(1, 4000))],
        'parse' => parsing(),
    };
}

function parsing(): array
{
    // Debian's copy of the parser may be older than this PHP.
    error_reporting(E_ALL & ~E_DEPRECATED);
    require_once '/usr/share/php/PhpParser/autoload.php';
    $files = new \RecursiveIteratorIterator(new \RecursiveDirectoryIterator('/usr/share/php/PhpParser'));
    $parse = static function (string $file): array {
        $parser = $GLOBALS['parser'] ??= (new \PhpParser\ParserFactory())->create(\PhpParser\ParserFactory::ONLY_PHP7);
        return $parser->parse(file_get_contents($file));
    };
    return [$parse, array_values(preg_grep('/\.php$/', array_keys(iterator_to_array($files))))];
}
