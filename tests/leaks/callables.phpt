--TEST--
No kind of callable leaks
--FILE--
<?php

require __DIR__ . '/harness.inc';

class Tool
{
    public function __invoke()
    {
        return 1;
    }

    public function __call($name, $arguments)
    {
        return $name;
    }

    public static function make()
    {
        return new static();
    }
}

check_task('function name', 'strtoupper', 'abc');
check_task('f(...)', strtoupper(...), string: 'abc');
check_task('static method', 'Tool::make');
check_task('invokable', new Tool());
check_task('__call', [new Tool(), 'missing']);
check_task('anonymous class', fn () => new class extends Tool {
});
check_task('generator inside', fn () => iterator_to_array((fn () => yield from [1, 2])()));
check_task('returned closure', fn ($number) => fn () => $number, 1);
?>
--EXPECT--
function name: steady
f(...): steady
static method: steady
invokable: steady
__call: steady
anonymous class: steady
generator inside: steady
returned closure: steady
