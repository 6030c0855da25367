--TEST--
Properties with asymmetric visibility cross, and stay guarded
--SKIPIF--
<?php

PHP_VERSION_ID >= 80400 || exit('skip needs PHP 8.4');
?>
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

class Counter
{
    public private(set) int $count = 0;
    public protected(set) string $name;

    public function incrementer()
    {
        return fn () => ++$this->count ? $this : null;
    }
}

$counter = in_worker((new Counter())->incrementer());
var_dump(there_and_back($counter)->count);
show_thrown(fn () => in_worker(fn () => $counter->count = 5));
show_thrown(fn () => there_and_back($counter)->name = 'x');
?>
--EXPECT--
int(1)
Error: Cannot modify private(set) property Counter::$count from global scope
Error: Cannot modify protected(set) property Counter::$name from global scope
