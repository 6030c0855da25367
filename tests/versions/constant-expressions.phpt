--TEST--
Closures and f(...) in constant expressions work in tasks
--SKIPIF--
<?php

PHP_VERSION_ID >= 80500 || exit('skip needs PHP 8.5');
?>
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

const TWICE = static function ($number) {
    return 2 * $number;
};
const LENGTH = strlen(...);

#[Attribute]
class Rule
{
    public const CHECK = self::secret(...);

    public Closure $format = static function () {
        return self::secret();
    };

    public function __construct(public ?Closure $test = null)
    {
    }

    private static function secret()
    {
        return 'secret';
    }
}

$marked = #[Rule(static function () {
    return 'attribute';
})] fn () => 1;

compare_calls([
    'constants' => fn () => [(TWICE)(2), (LENGTH)('abc'), (Rule::CHECK)()],
    'property' => (new Rule())->format,
    'default closure' => fn ($make = static function () {
        static $calls = 0;
        return static fn () => 'nested';
    }) => $make()(),
    'default f(...)' => fn ($all = [strrev(...), DateTime::createFromFormat(...)]) => $all[0]('abc'),
    'attribute' => fn () => (new ReflectionFunction($marked)->getAttributes()[0]->newInstance()->test)(),
    'cast' => fn ($number = (int) PHP_VERSION) => $number,
    'pipe and clone' => fn () => [' a ' |> trim(...) |> strtoupper(...), (clone(new Rule(), []))->test],
]);
echo in_worker(fn ($made = static function () {
    return 'returned';
}) => $made)(), "\n";
?>
--EXPECT--
7 of 7 agree
returned
