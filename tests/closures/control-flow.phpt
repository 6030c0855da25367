--TEST--
Every kind of statement runs in a task as it does at home
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

compare_calls([
    'match' => fn () => array_map(fn ($key) => match ($key) {
        'a', 'b' => 1,
        'c', 'd', 'e' => 2,
        default => 3,
    }, ['a', 'e', 'z', 7]),
    'switch' => function () {
        $log = '';
        foreach ([1, 3, 5, 9, '3'] as $number) {
            switch ($number) {
                case 1:
                    $log .= 'one';
                    // no break
                case 2:
                case 3:
                case 4:
                    $log .= 'few';
                    break;
                case 5:
                    continue 2;
                default:
                    $log .= 'many';
            }
            $log .= ',';
        }
        return $log;
    },
    'finally' => function () {
        $log = [];
        foreach ([0, 1] as $divisor) {
            try {
                try {
                    $log[] = intdiv(1, $divisor);
                    break;
                } finally {
                    $log[] = 'inner';
                }
            } catch (TypeError | DivisionByZeroError $error) {
                $log[] = $error->getLine();
            }
        }
        return $log;
    },
    // Silenced, since PHP 8.6 deprecates it.
    'return in finally' => @eval('return function () { try { return "overridden"; } finally { return 1; } };'),
    'goto' => function () {
        $count = 0;
        again:
        if (++$count < 3) {
            goto again;
        }
        return $count;
    },
    'generator' => function () {
        $generator = (function () {
            $received = yield 1;
            yield from [$received, 3];
            return 4;
        })();
        return [$generator->send(2), $generator->send(0), $generator->send(0), $generator->getReturn()];
    },
    'fiber' => function () {
        $fiber = new Fiber(fn ($first) => Fiber::suspend($first) . '!');
        $fiber->resume($fiber->start('hi'));
        return $fiber->getReturn();
    },
    'eval' => function () {
        $local = 3;
        return eval('return (fn () => $local * 2)();');
    },
    'variables by name' => function () {
        extract(['a' => 1]);
        $name = 'a';
        ['k' => [$b, $c]] = ['k' => [$$name, null]];
        return [compact('a', 'b'), "$a-{$b}", $c?->missing, get_defined_vars()];
    },
    'constant arrays' => fn () => [in_array('b', ['a', 'b'], true), [1.5, 'k' => [null, "\0"]], PHP_INT_MIN],
    'magic constants' => fn () => [__FILE__, __LINE__, __FUNCTION__],
    'streams' => fn () => [get_resource_type(STDOUT), get_resource_type(STDERR)],
    'superglobals' => fn () => [is_array($_SERVER), isset($_SERVER['REQUEST_TIME']), is_array($_ENV)],
]);
?>
--EXPECT--
13 of 13 agree
