--TEST--
Local::reset() drops the calling worker's value, and no other's
--FILE--
<?php

use TaskPool\{Local, Pool};

use function TaskPool\worker_id;

require __DIR__ . '/../pool/gate.inc';

final class Connection
{
    public static int $opened = 0;
    public static int $closed = 0;
    public static ?Local $reopens = null;

    public function __construct(public int $number)
    {
    }

    public function __destruct()
    {
        self::$closed++;
        [$local, self::$reopens] = [self::$reopens, null];
        $local?->get();
    }
}

$local = new Local(fn () => new Connection(++Connection::$opened));
$look = fn () => [$local->get()->number, Connection::$closed];
$pool = new Pool(2);
$pool->broadcast(fn () => $local->reset());
show([$look(), ...$pool->broadcast($look)]);
$pool->broadcast(fn () => worker_id() === 1 && $local->reset());
show([$look(), ...$pool->broadcast($look)]);
$local->reset();
$local->reset();
show([$look(), ...$pool->broadcast($look)]);

echo "-- a destructor may ask for the next value\n";
Connection::$reopens = $local;
$local->reset();
show([Connection::$opened, $look()]);
?>
--EXPECT--
[[1,0],[1,0],[1,0]]
[[1,0],[1,0],[2,1]]
[[2,1],[1,0],[2,1]]
-- a destructor may ask for the next value
[3,[3,2]]
