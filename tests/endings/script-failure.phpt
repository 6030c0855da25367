--TEST--
An uncaught exception or a fatal error in the submitter cancels the tasks; a caught one does not
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/child.inc';
require __DIR__ . '/../stopping/stopping.inc';

function busy_pool()
{
    $pool = new Pool(1);
    start($pool, 'spin');
    $pool->submit(fn () => print("queued task ran\n"));
    return $pool;
}

function handle_exceptions()
{
    set_exception_handler(fn (Throwable $error) => print("handled {$error->getMessage()}\n"));
}

function fail_holding(Pool $pool)
{
    throw new LogicException('oops');
}

run_each([
    'global pool' => fn () => fail_holding($GLOBALS['pool'] = busy_pool()),
    'local pool' => fn () => [$pool = busy_pool(), throw new LogicException('oops')],
    'handler, global pool' => fn () => [handle_exceptions(), fail_holding($GLOBALS['pool'] = busy_pool())],
    'handler, local pool' => fn () => [handle_exceptions(), $pool = busy_pool(), throw new LogicException('oops')],
    'handler, through finally' => function () {
        handle_exceptions();
        try {
            fail_holding($GLOBALS['pool'] = busy_pool());
        } finally {
            echo "finally\n";
        }
    },
    'handler, through a callback' => function () {
        handle_exceptions();
        array_map('fail_holding', [$GLOBALS['pool'] = busy_pool()]);
    },
    'handler that exits' => function () {
        set_exception_handler(fn () => exit(4));
        fail_holding($GLOBALS['pool'] = busy_pool());
    },
    'handler, failure of a task' => function () {
        handle_exceptions();
        $GLOBALS['pool'] = busy_pool();
        (new Pool(1))->submit(fn () => throw new LogicException('remote'))->await();
    },
    'handler that is restored on the way' => function () {
        handle_exceptions();
        set_exception_handler(fn () => print("wrong handler\n"));
        try {
            fail_holding($GLOBALS['pool'] = busy_pool());
        } finally {
            restore_exception_handler();
        }
    },
    'handler that is read back' => function () {
        set_exception_handler('var_dump');
        $GLOBALS['pool'] = busy_pool();
        echo set_exception_handler([new ArrayObject(), 'append']), "\n";
        throw new LogicException('oops');
    },
    'close() at shutdown' => fn () => [register_shutdown_function(busy_pool()->close(...)), throw new Error('oops')],
    'pool made by the handler' => function () {
        set_exception_handler(fn () => (new Pool(1))->submit(fn () => usleep(10_000) ?? print("reported\n")));
        fail_holding($GLOBALS['pool'] = busy_pool());
    },
    'in a task, with the pool in the trace' => fn () => print(outcome((new Pool(1))->submit(function () {
        ini_set('zend.exception_ignore_args', '0');
        fail_holding(busy_pool());
    }))),
    'memory limit' => fn () => [$pool = busy_pool(), ini_set('memory_limit', '8M'), str_repeat('x', 16 << 20)],
    'caught' => function () {
        handle_exceptions();
        try {
            (function () {
                $pool = new Pool(1);
                $pool->submit(fn () => usleep(10_000) ?? print("queued task ran\n"));
                throw new LogicException('oops');
            })();
        } catch (LogicException) {
            echo "caught\n";
        }
    },
]);
?>
--EXPECTF--
global pool: Fatal error: Uncaught LogicException: oops in %s:%d | status 255
local pool: Fatal error: Uncaught LogicException: oops in %s:%d | status 255
handler, global pool: handled oops | status %d
handler, local pool: handled oops | status %d
handler, through finally: finally | handled oops | status %d
handler, through a callback: handled oops | status %d
handler that exits: status 4
handler, failure of a task: handled remote | status %d
handler that is restored on the way: handled oops | status %d
handler that is read back: var_dump | status %d
close() at shutdown: Fatal error: Uncaught Error: oops in %s:%d | status 255
pool made by the handler: reported | status %d
in a task, with the pool in the trace: LogicException | status 0
memory limit: Fatal error: Allowed memory size of %s on line %d | status 255
caught: queued task ran | caught | status 0
