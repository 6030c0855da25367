--TEST--
A closure that outlives its task is freed when it is replaced
--FILE--
<?php

require __DIR__ . '/harness.inc';

class Keeper
{
    public static $closure;
}

check_task('outliving closure', function () {
    $earlier = Keeper::$closure;
    Keeper::$closure = static fn () => static fn () => strrev('kept');
    return $earlier ? $earlier()() : null;
});
?>
--EXPECT--
outliving closure: steady
