--TEST--
A cancelled task runs its finally blocks and destructors, and no catch stops it
--FILE--
<?php

use TaskPool\Channel;

require __DIR__ . '/stopping.inc';

cancel_each([
    'nested finally' => function (Channel $started, Channel $log) {
        try {
            try {
                spin($started);
            } finally {
                $log->send('inner');
            }
        } finally {
            usleep(3000);
            $log->send('outer');
        }
    },
    'destructor' => function (Channel $started, Channel $log) {
        $guard = new OnDestruct(fn () => $log->send('destructed'));
        spin($started);
    },
    'suspended generator' => function (Channel $started, Channel $log) {
        $generator = (function () use ($log) {
            try {
                yield;
            } finally {
                $log->send('finally');
            }
        })();
        $generator->current();
        spin($started);
    },
    'around and in a fiber' => function (Channel $started, Channel $log) {
        try {
            (new Fiber(function () use ($started, $log) {
                try {
                    spin($started);
                } finally {
                    $log->send('inside');
                }
            }))->start();
            $log->send('went on');
        } finally {
            $log->send('outside');
        }
    },
    'catches everything' => function (Channel $started, Channel $log) {
        while (true) {
            try {
                spin($started);
            } catch (Throwable) {
                $log->send('caught');
            }
        }
    },
    // Silenced, since PHP 8.6 deprecates a return in finally.
    'returns in finally' => @eval('return function ($started) {
        try {
            spin($started);
        } finally {
            return "swallowed";
        }
    };'),
    // Silenced, since PHP 8.6 deprecates a return in finally.
    'swallows it, and goes on' => @eval('return function ($started) {
        (function () use ($started) {
            try {
                spin($started);
            } finally {
                return;
            }
        })();
        spin();
    };'),
    'throws in finally' => function (Channel $started) {
        try {
            spin($started);
        } finally {
            throw new LogicException('instead');
        }
    },
    'throws in a destructor' => function (Channel $started) {
        $guard = new OnDestruct(fn () => throw new LogicException('instead'));
        spin($started);
    },
    'exits in finally' => function (Channel $started) {
        try {
            spin($started);
        } finally {
            exit(3);
        }
    },
]);
?>
--EXPECT--
nested finally: CancelledException, inner, outer, next task ran
destructor: CancelledException, destructed, next task ran
suspended generator: CancelledException, finally, next task ran
around and in a fiber: CancelledException, inside, outside, next task ran
catches everything: CancelledException, next task ran
returns in finally: CancelledException, next task ran
swallows it, and goes on: CancelledException, next task ran
throws in finally: CancelledException, next task ran
throws in a destructor: CancelledException, next task ran
exits in finally: CancelledException, next task ran, restarted
