--TEST--
filter_input() works in a worker, and leaves the inherited $_SERVER, $_ENV and getopt() as they are
--SKIPIF--
<?php

extension_loaded('filter') || exit('skip needs filter');
?>
--INI--
variables_order=EGPCS
--ENV--
FROM_START=outside
--ARGS--
--colour=red
--FILE--
<?php

$_SERVER['FROM_START'] = $_ENV['FROM_START'] = 'changed';
$pool = new TaskPool\Pool(1);
foreach (['first', 'afresh'] as $life) {
    echo "$life: ", json_encode($pool->submit(function () {
        $alias = &$_SERVER;
        $_ENV['OWN'] = 'env';
        $filtered = [filter_has_var(INPUT_SERVER, 'PHP_SELF'), filter_input(INPUT_ENV, 'FROM_START')];
        $alias['OWN'] = 'server';
        $compiled = eval('return [$_SERVER["FROM_START"], $_ENV["FROM_START"], $_SERVER["OWN"], $_ENV["OWN"]];');
        return [$filtered, $compiled, getopt('', ['colour:'])];
    })->await()), "\n";
    $pool->reload();
}
?>
--EXPECT--
first: [[true,"outside"],["changed","changed","server","env"],{"colour":"red"}]
afresh: [[true,"outside"],["changed","changed","server","env"],{"colour":"red"}]
