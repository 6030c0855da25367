--TEST--
Captures, static variables and $this do not leak
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/harness.inc';

class Greeter
{
    private $words = ['hello'];

    public function task()
    {
        return fn () => $this->words;
    }
}

check_shape('captures', function (Pool $pool, int $number) {
    $row = ['id' => $number, 'name' => "row $number"];
    $helper = fn () => $row;
    $pool->submit(function () use ($row, $helper) {
        static $seen = [];
        $seen[] = $row;
        return $helper();
    })->await();
});
check_task('$this', (new Greeter())->task());
?>
--EXPECT--
captures: steady
$this: steady
