<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

use Random\Engine\Xoshiro256StarStar;
use Random\Randomizer;

/** One case: PHP code that prints nothing if the extension agrees with the model. */
final class Program
{
    private const IMPORTS = 'use TaskPool\{Channel, Pool, Shared, Task};';
    private const FAILING_POINTS = ['task.alloc', 'queue.grow', 'message.alloc', 'channel.alloc', 'thread.start'];
    /** These cases are rare, since each starts several processes. */
    private const DISTURBANCE_EVERY = 40;

    public readonly string $kind;
    public readonly string $code;
    public readonly array $tree;

    /** @param ?array $tree Edited choices to use instead of the seed's. */
    public function __construct(public readonly int $seed, ?array $tree = null)
    {
        $choices = $tree ? new Choices(null, $tree) : new Choices(new Randomizer(new Xoshiro256StarStar($seed)));
        $this->kind = match (true) {
            $seed % self::DISTURBANCE_EVERY === 0 => 'disturbance',
            $seed % 40 === 10 => 'hooks',
            $seed % 40 === 22 => 'graph',
            $seed % 40 === 34 => 'tree',
            default => ['schedule', 'value', 'schedule', 'closure'][$seed % 4],
        };
        $lines = match ($this->kind) {
            'schedule' => (new Schedule())->generate($choices->part()),
            'disturbance' => (new Disturbance())->generate($choices->part()),
            'hooks' => (new Hooks())->generate($choices->part()),
            'graph' => (new Graph())->generate($choices->part()),
            'tree' => (new Tree())->generate($choices->part()),
            'value' => (new ValueGraph())->generate($choices->part()),
            'closure' => (new ClosureBody())->generate($choices->part()),
        };
        $settings = ", chaos: '{$this->chaos($choices->part())}'" . ($choices->oneIn(12) ? ', thrice: true' : '');
        $this->code = "run_case(function () {\n" . self::indent($lines) . "\n}$settings);\n";
        $this->tree = $choices->tree();
    }

    /** @param list<string> $lines */
    public static function indent(array $lines): string
    {
        return preg_replace('/^(?=.)/m', '    ', implode("\n", $lines));
    }

    /** For a PHP that has loaded the support files. */
    public function script(): string
    {
        return "<?php\n\n" . self::IMPORTS . "\n\n$this->code";
    }

    /** A test that stands alone: it carries the support code that it needs. */
    public function phpt(): string
    {
        $unused = [];
        foreach (glob(__DIR__ . '/../support/*.inc') as $file) {
            $declaration = '/^(?:function|(?:final )?class|enum) (\w+).*?^}\n/ms';
            preg_match_all($declaration, file_get_contents($file), $found);
            $unused += array_combine($found[1], $found[0]);
        }
        $text = "{$this->script()}echo \"ok\\n\";\n";
        do {
            $isUsed = static fn (string $name): bool => preg_match("/\\b$name\\b/", $text) === 1;
            $used = array_filter($unused, $isUsed, ARRAY_FILTER_USE_KEY);
            $unused = array_diff_key($unused, $used);
            // Classes go first: PHP does not hoist them all.
            foreach ($used as $code) {
                $text = str_starts_with($code, 'function')
                    ? "$text\n$code"
                    : str_replace(self::IMPORTS . "\n", self::IMPORTS . "\n\n$code", $text);
            }
        } while ($used);
        return "--TEST--\nGenerated $this->kind, seed $this->seed\n--FILE--\n$text?>\n--EXPECT--\nok\n";
    }

    private function chaos(Choices $choices): string
    {
        $rules = [];
        // A task that fails for want of memory would look like an innocent one that failed.
        $mayFail = !in_array($this->kind, ['disturbance', 'hooks', 'graph', 'tree'], true);
        $weights = ['yield' => 2, 'delay' => 2, 'window' => 3, 'fail' => $mayFail ? 2 : 0];
        foreach ($choices->parts(3) as $rule) {
            $rules[] = match ($rule->weighted($weights)) {
                'yield' => '*=yield:' . $rule->pick([50, 300]),
                'delay' => '*=delay:' . $rule->pick([20, 150]),
                'window' => $rule->pick(self::points()) . '=delay:700',
                'fail' => $rule->pick(self::FAILING_POINTS) . '=fail:' . $rule->pick([30, 250]),
            };
        }
        return implode(',', [$this->seed, ...$rules]);
    }

    /** @return list<string> A fixed list, so that a new point in the source does not change what a seed means. */
    private static function points(): array
    {
        return [
            'wait.watch', 'wait.park', 'watch.wake', 'idle.end', 'queue.peek', 'seat.start', 'stop.begin',
            'pool.submitted', 'pool.filling', 'pool.cancel', 'pool.stop', 'task.end', 'task.ended', 'task.let_go',
            'channel.sent', 'channel.received',
        ];
    }
}
