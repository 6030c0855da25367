--TEST--
cancel() stops busy code of every shape, and the worker lives on
--FILE--
<?php

use TaskPool\Channel;

require __DIR__ . '/stopping.inc';

function recurse(int $depth)
{
    return $depth ? recurse($depth - 1) + recurse($depth - 1) : 1;
}

cancel_each([
    'loop' => fn (Channel $started) => spin($started),
    'goto' => function (Channel $started) {
        $started->send(true);
        again:
        goto again;
    },
    'recursion' => fn (Channel $started) => [$started->send(true), recurse(100)],
    'usort' => function (Channel $started) {
        $values = range(1, 100);
        usort($values, fn () => spin($started));
    },
    'array_map' => fn (Channel $started) => array_map(fn () => spin($started), [1, 2]),
    'preg_replace_callback' => fn (Channel $started) => preg_replace_callback('/a/', fn () => spin($started), 'aa'),
    'generator' => function (Channel $started) {
        $started->send(true);
        foreach ((fn () => yield from new InfiniteIterator(new ArrayIterator([1])))() as $value) {
        }
    },
    'fiber' => fn (Channel $started) => (new Fiber(spin(...)))->start($started),
    'fiber in a fiber' => function (Channel $started) {
        (new Fiber(fn () => (new Fiber(spin(...)))->start($started)))->start();
    },
    'error handler' => function (Channel $started) {
        set_error_handler(fn () => spin($started), E_USER_NOTICE);
        trigger_error('notice');
    },
    'autoloader' => function (Channel $started) {
        spl_autoload_register(fn ($class) => $class === 'Missing' && spin($started));
        new Missing();
    },
    'eval' => fn (Channel $started) => eval('$started->send(true); for (;;);'),
    '__toString' => fn (Channel $started) => 'a' . new class ($started) {
        public function __construct(private Channel $started)
        {
        }

        public function __toString()
        {
            spin($this->started);
        }
    },
]);
?>
--EXPECT--
loop: CancelledException, next task ran
goto: CancelledException, next task ran
recursion: CancelledException, next task ran
usort: CancelledException, next task ran
array_map: CancelledException, next task ran
preg_replace_callback: CancelledException, next task ran
generator: CancelledException, next task ran
fiber: CancelledException, next task ran
fiber in a fiber: CancelledException, next task ran
error handler: CancelledException, next task ran
autoloader: CancelledException, next task ran
eval: CancelledException, next task ran
__toString: CancelledException, next task ran
