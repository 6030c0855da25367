<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/** Generates a graph of values, with shared nodes, references and cycles, and a route there and back. */
final class ValueGraph
{
    private const SCALARS = [
        'null', 'true', 'false', '0', '-1', '127', '128', '-129', '65536', '2147483648', 'PHP_INT_MAX', 'PHP_INT_MIN',
        '0.0', '-0.0', '0.1', '1e308', 'INF', 'NAN', "''", "'a'", "'12'", '"\0\xff\n"', "'open'", '[]',
        "[1, 'x' => [2.5, 'y']]",
    ];
    private const ENUMS = ['Suit::Hearts', 'Suit::Spades'];
    private const OBJECT_KINDS = ['object' => 4, 'chain' => 1, 'opaque' => 3];
    private const KEYS = ['0', '1', '7', '-3', 'PHP_INT_MIN', "''", "'a'", "'open'", "'07'", '"\0k"', "'a' . 'b'"];
    private const SIZES = [1, 7, 8, 9, 31, 32, 127, 128, 255, 256, 1000];
    /** Each has the worker describe the graph, and send it back. */
    private const ROUTES = [
        '$pool->submit(fn ($copy) => [describe($copy), $copy], $graph)->await()',
        '$pool->submit(fn () => [describe($graph), $graph])->await()',
        '$pool->submit(fn (...$named) => [describe($named["copy"]), $named["copy"]], copy: $graph)->await()',
        '$pool->map(fn ($copy) => [describe($copy), $copy], [$graph, $graph, $graph])[2]',
        '$pool->broadcast(fn ($copy) => [describe($copy), $copy], $graph)[0]',
        '$pool->submit(fn ($reader) => [describe($reader()), $reader()], (new Record($graph))->reader())->await()',
        '$pool->submit(fn () => [describe($built = $build()), $built])->await()',
        "[\$channel = new Channel(), \$channel->send(\$graph),\n"
            . '    $pool->submit(fn () => [describe($copy = $channel->recv()), $copy])->await()][2]',
        'cargo($pool->submit(fn () => throw new Carrier([describe($graph), $graph])))',
    ];
    /** Only workers read a Shared, since a reader holds it until it ends. */
    private const SHARED_ROUTES = [
        '$pool->submit(read_shared(...), new TaskPool\Shared($graph))->await()',
        '$pool->map(read_shared(...), array_fill(0, 3, new TaskPool\Shared($graph)))[2]',
        '$pool->submit(read_shared(...), $pool->submit(fn () => new TaskPool\Shared($build()))->await())->await()',
    ];
    /** An array that two nodes hold is described twice, so nesting could take exponential time. */
    private const MOST_ARRAY_USES = 12;

    /** @var list<string> */
    private array $lines = [];
    /** @var array<string, string> The kind of each variable. */
    private array $nodes = [];
    /** @var array<string, string> */
    private array $references = [];
    private int $arrayUses = 0;
    /** No objects and no references: what a Shared can hold. */
    private bool $isPlain = false;

    /** @return list<string> */
    public function generate(Choices $choices): array
    {
        $this->isPlain = $choices->oneIn(6);
        $routes = $this->isPlain ? self::SHARED_ROUTES : self::ROUTES;
        foreach ($choices->parts(24) as $part) {
            $this->nodes && $part->oneIn(3) ? $this->link($part) : $this->addNode($part);
        }
        // The root holds every reference, so that none depends on a holder outside the graph.
        $root = [...array_reverse(array_keys($this->nodes)), ...$this->references];
        return [
            '$build = static function () {',
            Program::indent([...$this->lines, 'return [' . implode(', ', $root) . '];']),
            '};',
            '$graph = $build();',
            '$expected = describe($graph);',
            '$pool = retry(fn () => new Pool(1));',
            ...($choices->oneIn(6) ? self::refusal($choices->part()) : []),
            "\$trip = outcome(fn () => {$choices->pick($routes)});",
            'check(is_array($trip) ? [$trip[0], describe($trip[1])] : $trip, [$expected, $expected]);',
            'check(describe($graph), $expected);',
            '$pool->close();',
        ];
    }

    /** @return list<string> A message that is refused when most of it has been written. */
    private static function refusal(Choices $choices): array
    {
        $poison = $choices->pick(["fopen('php://memory', 'r')", '(fn () => yield)()', "new Fiber('time')"]);
        return [
            "\$refusal = outcome(fn () => \$pool->submit(fn () => 0, [\$graph, 'bad' => $poison]));",
            "check(strstr(\$refusal, ' cannot', true) ?: \$refusal, 'TaskPool\\TransferError: \$args[0][\\'bad\\']');",
        ];
    }

    private function addNode(Choices $choices): void
    {
        $value = fn (): string => $this->value($choices->part());
        $size = $choices->pick(self::SIZES);
        $kind = $choices->weighted(['array' => 4, 'bulk' => 2] + ($this->isPlain ? [] : self::OBJECT_KINDS));
        $code = $choices->pick(match ($kind) {
            'array' => [
                fn () => '[' . implode(', ', array_map($this->value(...), $choices->parts(4))) . ']',
                fn () => '[' . implode(', ', array_map($this->entry(...), $choices->parts(4))) . ']',
            ],
            'object' => [
                fn () => 'new stdClass()',
                fn () => "new Record({$value()}, {$value()})",
                fn () => "new Packed({$value()})",
                fn () => "new Sleeper({$value()}, {$value()})",
            ],
            'bulk' => [
                fn () => "str_repeat('ab', $size * {$choices->pick([1, 70])})",
                fn () => "array_map(fn (\$n) => \$n * {$choices->pick([1, -200, 0.5, 1 << 40])}, range(0, $size))",
                fn () => "array_filter(range(0, $size), fn (\$n) => \$n % 3)",
                fn () => "array_map(fn (\$n) => ['id' => \$n, 'name' => \"n\$n\", \$n % 5 => 0.5], range(0, $size))",
                fn () => "array_reduce(range(0, $size % 200), fn (\$inner) => [\$inner])",
            ],
            'chain' => [fn () => "array_reduce(range(0, $size % 200), fn (\$inner) => new Record(\$inner))"],
            'opaque' => [
                fn () => "new ArrayObject([{$value()}])",
                fn () => "SplFixedArray::fromArray([{$value()}, {$value()}])",
                fn () => "new DateTimeImmutable('@$size')",
                fn () => "(fn (\$captured) => static fn () => \$captured)({$value()})",
                fn () => "(new Record({$value()}))->reader()",
            ],
        })();
        $variable = '$node' . count($this->nodes);
        $this->nodes[$variable] = $kind;
        $this->lines[] = "$variable = $code;";
    }

    /** Changes an earlier node, which is how cycles arise. */
    private function link(Choices $choices): void
    {
        $holders = array_keys(array_intersect($this->nodes, ['array', 'object']));
        if (!$holders) {
            return;
        }
        $holder = $choices->pick($holders);
        $slot = $this->nodes[$holder] === 'array' ? "{$holder}[{$choices->pick(self::KEYS)}]" : "{$holder}->open";
        $way = $choices->weighted(['assign' => 3, 'unset' => 1] + ($this->isPlain ? [] : ['refer' => 3]));
        if ($way === 'refer') {
            $target = $choices->pick(array_keys($this->nodes));
            $this->references[$target] = "&$target";
            $this->lines[] = "$slot = &$target;";
        } elseif ($way === 'assign' || $this->nodes[$holder] === 'array') {
            // Assigning through a reference would change another node's kind.
            $this->lines[] = "unset($slot);" . ($way === 'assign' ? " $slot = {$this->value($choices->part())};" : '');
        }
    }

    private function entry(Choices $choices): string
    {
        return "{$choices->pick(self::KEYS)} => {$this->value($choices)}";
    }

    private function value(Choices $choices): string
    {
        if ($this->nodes && !$choices->oneIn(3)) {
            $node = $choices->pick(array_keys($this->nodes));
            if (!in_array($this->nodes[$node], ['array', 'bulk']) || $this->arrayUses++ < self::MOST_ARRAY_USES) {
                return $node;
            }
        }
        return $choices->pick([...self::SCALARS, ...($this->isPlain ? [] : self::ENUMS)]);
    }
}
