--TEST--
Defaults, types, variadics and attributes of a closure survive the trip
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

const BASE = 10;

#[Attribute]
class Note
{
    public const SIZE = 2;

    public function __construct(public $text = '', public $extra = null)
    {
    }
}

$described = /** Doc. */ #[Note('on it', extra: [BASE, new Note()])] static function &(
    #[Note(Note::SIZE)] int|string $a = BASE * Note::SIZE,
    (Countable & ArrayAccess)|null &$b = null,
    Note ...$rest,
): ?array {
    return $rest;
};

compare_calls([
    'defaults' => fn ($a = BASE + 1, $b = [Note::SIZE => PHP_EOL], $c = new Note(text: 'made')) => [$a, $b, $c],
    'variadic' => fn () => (fn (int ...$all) => $all)(1, ...[2, 'named' => 3]),
    'by reference' => function () {
        $add = function (array &$list) {
            $list[] = 1;
        };
        $list = [];
        $add($list);
        return $list;
    },
    'coercion' => fn (): string => 5,
    'reflection' => function () use ($described) {
        $function = new ReflectionFunction($described);
        return [
            (string) $function,
            $function->isStatic(),
            $function->getAttributes()[0]->newInstance(),
            $function->getParameters()[0]->getAttributes()[0]->getArguments(),
        ];
    },
    'name of a built-in' => 'php_sapi_name',
    'built-in f(...)' => pi(...),
    'f(...) inside' => fn () => array_map(strtoupper(...), ['a']),
]);
show_thrown(fn () => in_worker(eval('declare(strict_types=1); return fn () => strlen(BASE);')));
show_thrown(fn () => in_worker(fn (): never => throw new LogicException('never')));
show_thrown(fn () => in_worker(fn () => yield 1));
?>
--EXPECTF--
8 of 8 agree
TypeError: strlen(): Argument #1 ($string) must be of type string, int given
LogicException: never
TaskPool\TransferError: $result cannot be transferred: it is a Generator%s
