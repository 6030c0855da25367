<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/** Looks for a smaller program that still fails, by editing the choices that made it. */
final class Shrinker
{
    /** A race may need many runs to show. */
    private const REPEATS = [3, 30, 300];
    /** Only for programs that shrink from a hang, each of which would cost the full watchdog. */
    private const SHORT_WATCHDOG = 3;

    private readonly float $deadline;
    private int $repeat;
    /** @var array<string, true> */
    private array $tried = [];

    public function __construct(
        public Program $program,
        public string $failure,
        private readonly bool $hung,
        private readonly Options $options,
    ) {
        $this->deadline = Batch::now() + $options->shrink;
    }

    /** False if the program does not fail again when it runs alone. */
    public function shrink(): bool
    {
        foreach (self::REPEATS as $this->repeat) {
            if ($this->fails($this->program)) {
                while ($this->shrinkAt([])) {
                    continue;
                }
                return true;
            }
        }
        return false;
    }

    /** @param list<int> $path Leads to a node of the tree. */
    private function shrinkAt(array $path): bool
    {
        $before = $this->program;
        for ($length = count($this->node($path)[1]); $length > 0; $length >>= 1) {
            for ($at = count($this->node($path)[1]) - $length; $at >= 0; $at -= $length) {
                $node = $this->node($path);
                array_splice($node[1], $at, $length);
                $this->attempt($path, $node);
            }
        }
        for ($index = 0; $index < count($this->node($path)[1]) && Batch::now() < $this->deadline; $index++) {
            $this->attempt([...$path, $index], [[], []]) || $this->shrinkAt([...$path, $index]);
        }
        foreach (array_keys(array_filter($this->node($path)[0])) as $index) {
            $node = $this->node($path);
            $this->attempt($path, [array_replace($node[0], [$index => 0]), $node[1]]);
        }
        return $this->program !== $before;
    }

    private function node(array $path): array
    {
        return array_reduce($path, static fn (array $node, int $at) => $node[1][$at] ?? [[], []], $this->program->tree);
    }

    private static function replace(array $tree, array $path, array $node): array
    {
        if (!$path) {
            return $node;
        }
        $tree[1][$path[0]] = self::replace($tree[1][$path[0]] ?? [[], []], array_slice($path, 1), $node);
        return $tree;
    }

    private function attempt(array $path, array $node): bool
    {
        if (Batch::now() > $this->deadline) {
            return false;
        }
        $candidate = new Program($this->program->seed, self::replace($this->program->tree, $path, $node));
        $key = md5($candidate->code);
        if (strlen($candidate->code) >= strlen($this->program->code) || isset($this->tried[$key])) {
            return false;
        }
        $this->tried[$key] = true;
        return $this->fails($candidate);
    }

    private function fails(Program $candidate): bool
    {
        $batch = new Batch([$candidate], $this->repeat, $this->hung ? self::SHORT_WATCHDOG : $this->options->watchdog);
        Batch::next([$batch]);
        if ($batch->failure === null || $batch->hung !== $this->hung) {
            return false;
        }
        [$this->program, $this->failure] = [$candidate, $batch->failure];
        return true;
    }
}
