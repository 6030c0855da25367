--TEST--
A shortage of memory never passes off an exception as whole that has lost a closure to it
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_test_build() || !uses_threads()) {
    exit('skip needs a test build and threads');
}
?>
--FILE--
<?php

final class Carrier extends Exception
{
    public function __construct(public mixed $load)
    {
    }
}

$pool = new TaskPool\Pool(1);
$fail = fn () => throw new Carrier(eval('return fn () => 1;'));
$pool->submit(fn () => $fail)->await();
TaskPool\Testing\chaos('1,message.alloc=fail:300');
for ($seen = [], $round = 0; $round < 200; $round++) {
    try {
        $pool->submit($fail)->await();
    } catch (Carrier $carrier) {
        $seen[get_debug_type($carrier->load)] = true;
    } catch (TaskPool\Failure) {
        $seen['a failure of the pool'] = true;
    }
}
TaskPool\Testing\chaos('');
ksort($seen);
echo implode(', ', array_keys($seen)), "\n";
?>
--EXPECT--
Closure, a failure of the pool
