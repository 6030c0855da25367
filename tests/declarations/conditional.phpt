--TEST--
Workers see conditional and later declarations, from the branch that was taken
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/files.inc';

$seen = fn () => [function_exists('pick'), class_exists('Picked'), defined('LATER'), function_exists('inner')];
echo json_encode(in_worker($seen)), "\n";

if (getmypid() < 0) {
    function pick()
    {
        return 'wrong';
    }

    class Picked
    {
        public const BRANCH = 'wrong';
    }
} else {
    function pick()
    {
        return 'right';
    }

    class Picked
    {
        public const BRANCH = 'right';
    }
}

function outer()
{
    function inner()
    {
        return 'inner';
    }

    class Inner extends Picked
    {
    }
}

define('LATER', 1);
echo json_encode(in_worker($seen)), "\n";
outer();
echo in_worker(fn () => pick() . ' ' . inner() . ' ' . Inner::BRANCH), "\n";

foreach ([1, 2, 3] as $taken) {
    $branch = fn ($n) => "if (\$taken === $n) { function f$taken() { return $n; } class C$taken { const N = $n; } }";
    require write_code("one-line-$taken.php", $branch(1) . $branch(2) . $branch(3));
    echo in_worker("f$taken"), in_worker('constant', "C$taken::N"), "\n";
}

the_pool()->reload();
echo in_worker(fn () => pick() . ' ' . (new Pool(1))->submit(fn () => inner() . LATER . Inner::BRANCH)->await()), "\n";
?>
--EXPECT--
[false,false,false,false]
[true,true,true,false]
right inner right
11
22
33
right inner1right
