<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/**
 * Generates a closure from a typed grammar. The model is PHP itself: a call in the submitter.
 * In a template, {I}, {S} and {L} are an int, a string and a list of ints, {C} a condition, {B} a block, {v} an int
 * variable, and {n} a number that is the same throughout the template and nowhere else.
 */
final class ClosureBody
{
    private const LEAVES = [
        'I' => ['$a', '$b', '$c', '0', '1', '7', '-5', 'Counter::STEP', "Counter::TABLE['six']", 'Level::High->value'],
        'S' => ['$s', "''", "'text'", '"\0\xfe"', '"<$a|{$s}>"', 'PHP_EOL', 'Counter::class', 'Level::Low->name'],
        'L' => ['$l', '[]', '[1, 2, 3]', "[5 => 1, 'k' => 2]", 'Counter::TABLE'],
        'C' => ['$a > $b', 'true', '$c % 2', 'isset($l[1])', 'empty($s)', 'isset($undefined)'],
        'B' => ['$a++;', '$trace[] = $b;'],
        'v' => ['$a', '$b', '$c'],
    ];
    private const RULES = [
        'I' => [
            '({I} + {I})', '({I} - {I})', '({I} * {I} % 1009)', '({I} ^ {I})', '({I} <=> {I})', '({C} ? {I} : {I})',
            'intdiv({I}, {I})', 'strlen({S})', 'count({L})', 'array_sum({L})', 'max({I}, {I})', '($l[{I}] ?? {I})',
            'mix({I})', 'mix(second: {I}, first: {I})', 'mix({I}, {I}, ...array_values({L}))', 'Counter::twice({I})',
            '(new Counter({I}))->add()', '(Level::tryFrom({I})?->value ?? 0)', 'mix(...)({I})', "'mix'({I})",
            "call_user_func('Counter::twice', {I})", '(fn ($a) => {I})({I})', '(static fn (int $b = 4) => {I})()',
            '(fn ($o = new Counter(8)) => $o->add({I}))()', '(fn () => fn () => {I})()()',
            '(match ({I} % 4) { 0 => {I}, 1, 2 => {I}, 3, -1, -2 => 5 })',
            "(match ({S}) { '' => {I}, 'text' => 2, 'Low' => 3, default => {I} })",
            '(new class ({I}) { public function __construct(public int $held) {} })->held',
            // From PHP 8.4 these are frameless calls, with one, two and three operands.
            'strlen(dechex({I}))', "preg_match('/(t|e)+x?\$/', {S})", "(int) strpos({S} . 'x', {S}, 0)",
        ],
        'S' => [
            '({S} . {S})', '({S} . {I})', 'strtoupper({S})', "implode(',', {L})", "sprintf('%d:%s', {I}, {S})",
            'substr({S}, {I} % 4)', 'gettype({I})', '({S} ?: {S})', '(fn (string $s): string => {S})({S})',
            'trim({S})', "str_replace('t', substr({S}, 0, 2), {S})",
            'trim(new class ({S}) { function __construct(public $s) {} function __toString() { return $this->s; } })',
        ],
        'L' => [
            '[{I}, {I}]', '[...{L}, {I}]', '({L} + {L})', 'array_map(fn ($a) => {I}, {L})', 'array_reverse({L})',
            'array_filter({L}, fn ($b) => {C})', "(fn (\$a, \$b) => compact('a', 'b'))({I}, {I})", 'range(0, {I} & 3)',
            'iterator_to_array((fn () => yield from {L})())',
        ],
        'C' => [
            '{I} < {I}', '{S} === {S}', '!({C})', '({C} && {C})', '({C} || {C})', 'in_array({I}, [0, 1, 7], true)',
            "in_array({S}, ['text', 'Low'])", 'array_key_exists({I}, {L})', 'Level::Low instanceof UnitEnum',
        ],
        'B' => [
            '{v} = {I} % 1009;', '$s = substr({S}, 0, 40);', '$l = array_slice({L}, 0, 6);', '$l[{I} & 3] = {I} % 99;',
            '$trace[] = {I};', '$trace[] = {S};', '$trace[] = {L};', 'bump({v});', '[$a, $b] = [$b, {I} % 1009];',
            'unset($l[{I}]);', 'usort($l, fn ($a, $b) => $b <=> $a);',
            "if ({C}) {\n{B}\n} else {\n{B}\n}",
            "if ({C}) {\n    return [\$trace, {I}];\n}",
            "for (\$i{n} = 0; \$i{n} < 5; \$i{n}++) {\n{B}\n    if ({C}) {\n        break;\n    }\n}",
            "foreach ({L} as \$key => \$item) {\n    \$c = \$item % 1009;"
                . "\n    if ({C}) {\n        continue;\n    }\n{B}\n}",
            "foreach (\$l as &\$item{n}) {\n    \$item{n} = {I} % 99;\n}\nunset(\$item{n});",
            "switch ({I}) {\ncase 0:\n{B}\ncase 1:\n    break;\n"
                . "case 2:\ncase 3:\ncase 7:\n{B}\n    break;\ndefault:\n{B}\n}",
            "switch ({S}) {\ncase 'text':\n{B}\n    break;\ncase '':\n{B}\n}",
            "try {\n{B}\n} catch (DomainException | ArithmeticError \$error) {\n"
                . "    \$trace[] = \$error->getLine();\n{B}\n}",
            "try {\n{B}\n} finally {\n    \$trace[] = {S};\n}",
            'if ({C}) throw new DomainException(bin2hex({S}));',
            "static \$kept{n} = Counter::STEP + 1;\n\$trace[] = ++\$kept{n};",
            "if ({C}) goto skip{n};\n{B}\nskip{n}:;",
            "\$inner{n} = function (\$a) use (&\$b, \$c, \$s, \$l, &\$trace) {\n{B}\n};\n"
                . "\$inner{n}({I} % 99);\n\$inner{n}(2);",
            "\$steps{n} = function () use (\$a, \$b, \$c, \$s, \$l, &\$trace) {\n"
                . "    yield {I};\n{B}\n    yield {I};\n};\n"
                . "foreach (\$steps{n}() as \$step) {\n    \$trace[] = \$step;\n}",
            "\$down{n} = function (\$depth) use (&\$down{n}) {\n"
                . "    return \$depth ? \$down{n}(\$depth - 1) + 2 : 0;\n};\n"
                . "\$trace[] = \$down{n}({I} & 7);",
        ],
    ];
    /** Further rules for an int, by the PHP version that they need. */
    private const NEWER_RULES = [
        80400 => [
            '(new class ({I}) { function __construct(public int $n { get => $this->n % 9; set => -$value; }) {} })->n',
            '(new class ({S}) { function __construct(public $s) {} public $n { get => strlen(trim($this->s)); } })->n',
            '(new ReflectionClass(Counter::class))->newLazyGhost(fn ($ghost) => $ghost->__construct({I}))->add({I})',
            '(new ReflectionClass(Counter::class))->newLazyProxy(fn () => new Counter({I}))->add({I})',
        ],
        80500 => ['({I} |> mix(...))', '(fn ($f = static function ($n) { return $n % 7; }) => $f({I}))()'],
        80600 => [
            // An arrow function does not capture a variable that it names only in a partial application.
            'mix(?, 5)({I})', 'mix(second: ?, first: 3)({I})', '(new Counter(2))->add(?)({I})',
            '(fn ($a, $b) => $a ^ $b)(?, 4)({I})', '(fn ($f = mix(?, 2)) => $f({I}))()',
        ],
    ];

    private int $serial = 0;

    /** @return list<string> */
    public function generate(Choices $choices): array
    {
        $bound = $choices->oneIn(4);
        $body = [
            '$trace = [' . ($bound ? '$this->add(), self::STEP, static::class' : '') . '];',
            ...array_map(fn (Choices $part): string => $this->expand('B', $part, 4), $choices->parts(8)),
            'return [$trace, $a, $b, $c, $s, $l];',
        ];
        return [
            "[\$c, \$s, \$l] = [{$choices->int(0, 9)}, 'captured', [3, 1, 2]];",
            '$closure = function (int $a, $b = Counter::STEP) use ($c, $s, $l) {',
            Program::indent($body),
            '};',
            ...($bound ? ['$closure = $closure->bindTo(new Counter(), Counter::class);'] : []),
            '$pool = retry(fn () => new Pool(1));',
            ...($choices->oneIn(3) ? self::interruption($choices->part()) : []),
            // The model runs last: the call changes the closure's static variables and its object.
            "\$argument = {$choices->int(0, 9)};",
            '$outcomes = [',
            ...array_fill(0, 2, '    outcome(fn () => $pool->submit($closure, $argument)->await()),'),
            '    outcome(fn () => $pool->submit(fn () => $closure)->await()($argument)),',
            '];',
            '$expected = outcome(fn () => $closure($argument));',
            'array_map(fn ($outcome) => check($outcome, $expected), $outcomes);',
            '$pool->close();',
        ];
    }

    /** @return list<string> Stops the closure at some opcode, before the same worker runs it in earnest. */
    private static function interruption(Choices $choices): array
    {
        return [
            '$loop = function () use ($closure) {',
            '    for ($round = 0;; $round++) {',
            '        outcome(fn () => $closure($round % 10));',
            '    }',
            '};',
            'for ($stop = 0; $stop < 4; $stop++) {',
            "    \$stopped = retry(fn () => \$pool->submit(new Task(\$loop, timeout: {$choices->int(1, 20)}e-4)));",
            "    check(outcome(\$stopped->await(...)), 'timed out');",
            '}',
        ];
    }

    /** @return list<string> */
    private static function rules(string $symbol): array
    {
        $isUsable = static fn (int $version): bool => $symbol === 'I' && $version <= PHP_VERSION_ID;
        return array_merge(self::RULES[$symbol], ...array_filter(self::NEWER_RULES, $isUsable, ARRAY_FILTER_USE_KEY));
    }

    private function expand(string $symbol, Choices $choices, int $depth): string
    {
        $isLeaf = $symbol === 'v' || $depth === 0 || $choices->int(0, $depth) === 0;
        $template = $choices->pick($isLeaf ? self::LEAVES[$symbol] : self::rules($symbol));
        return preg_replace_callback(
            '/\{([ISLCBv])\}/',
            fn (array $match): string => $match[1] === 'B'
                ? $this->block($choices, $depth - 1)
                : $this->expand($match[1], $choices->part(), $depth - 1),
            str_replace('{n}', (string) ++$this->serial, $template),
        );
    }

    private function block(Choices $choices, int $depth): string
    {
        $statement = fn (Choices $part): string => $this->expand('B', $part, $depth);
        return Program::indent(array_map($statement, $choices->parts(3)));
    }
}
