--TEST--
Partial applications work in tasks, and cross like any closure
--SKIPIF--
<?php

PHP_VERSION_ID >= 80600 || exit('skip needs PHP 8.6');
?>
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

class Till
{
    public function __construct(private int $base = 10)
    {
    }

    public static function twice(int $a, int $b)
    {
        return static::class . 2 * ($a + $b);
    }

    public function adder()
    {
        return eval('return $this->add(?, 1);');
    }

    public function __call($name, $arguments)
    {
        return [$name, $arguments];
    }

    private function add(int $a, int $b)
    {
        return $this->base + $a + $b;
    }
}

$factor = 3;
$times = fn ($a, $b) => $a * $b * $factor;
// In strings, since the linters do not know this syntax.
$sources = [
    'str_repeat(?, 2)', 'str_pad(pad_string: "-", string: ?, length: 4)', 'max(3, ...)', 'Till::twice(?, 1)',
    '$times(?, 2)', '$times(?, ?)(?, 7)', '(new Till(20))->adder()', '(new Till())->missing(?, "x")',
    'fn ($n, $f = str_repeat(?, 3)) => $f($n)', 'fn ($n) => array_map(str_repeat(?, 2), [$n])',
];
foreach ($sources as $source) {
    $partial = eval("return $source;");
    $maker = eval("return fn () => $source;");
    $results = [in_worker($partial, 5), in_worker(fn () => $maker()(5)), in_worker($maker)(5)];
    $results[] = there_and_back($partial)(5);
    echo $results === array_fill(0, 4, $partial(5)) ? json_encode($results[0]) : "$source differs", "\n";
}

show_thrown(fn () => in_worker(eval('return fn ($list) => array_map(strlen(...), $list);'), 1));
$rebind = fn ($partial) => @$partial->bindTo(null, Till::class) === null;
$partial = eval('return str_repeat(?, 2);');
var_dump(in_worker($rebind, $partial) === $rebind($partial));

// Each task's code is freed in time, and later code gets its address.
$wrong = 0;
for ($i = 1; $i <= 400; $i++) {
    $call = ['str_repeat(?, %d)', 'str_pad(?, %d)', 'str_pad(?, %d, "-")'][$i % 3];
    $task = eval(sprintf($i % 2 ? "return fn () => ($call)('a');" : "return fn (\$f = $call) => \$f('a');", $i));
    $wrong += in_worker($task) !== eval(sprintf('return ' . str_replace('?', '"a"', $call) . ';', $i));
}
echo "$wrong wrong\n";
?>
--EXPECT--
"55"
"5---"
5
"Till12"
30
105
26
["missing",[5,"x"]]
"555"
["55"]
TypeError: array_map(): Argument #2 ($array) must be of type array, int given
bool(true)
0 wrong
