--TEST--
A throwing destructor fails its own task, and never the next
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

final class Bomb
{
    public function __construct(public string $name)
    {
    }

    public function __destruct()
    {
        if (TaskPool\worker_id() !== null) {
            throw new LogicException($this->name);
        }
    }
}

$pool = new Pool(1);
$captured = new Bomb('capture');
$futures = [
    $pool->submit(function () {
        $local = new Bomb('local');
        return 1;
    }),
    $pool->submit(fn (Bomb $bomb) => $bomb->name = 'changed argument', new Bomb('argument')),
    $pool->submit(fn () => $captured->name = 'changed capture'),
    $pool->submit(fn () => [new Bomb('moved result')]),
    $pool->submit(function () {
        $local = new Bomb('while unwinding');
        throw new RuntimeException('first');
    }),
    $pool->submit(fn () => 'unharmed'),
];
foreach ($futures as $future) {
    show_thrown($future->await(...));
}
echo $pool->stats()->restarts, " restarts\n";

set_error_handler(fn (int $level, string $message) => print(strtok($message, "\n") . "\n"));
$pool->submit(fn () => (bool) $GLOBALS['kept'] = new Bomb('at the end of the worker'))->await();
$pool->close();
echo "closed\n";
?>
--EXPECTF--
LogicException: local
LogicException: changed argument
LogicException: changed capture
nothing was thrown
LogicException: while unwinding
nothing was thrown
0 restarts
%sLogicException: at the end of the worker in %s
closed
