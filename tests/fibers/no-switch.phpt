--TEST--
Where fibers cannot be switched, a wait blocks
--SKIPIF--
<?php

require __DIR__ . '/../support/needs-libraries.inc';
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/revolt.inc';

final class Awaits
{
    public ?self $cycle = null;

    public function __construct(private Pool $pool, private string $where)
    {
    }

    public function __destruct()
    {
        echo $this->pool->submit(static fn ($where) => usleep(5000) . $where, $this->where)->await(), "\n";
    }
}

$pool = new Pool(1);
new Awaits($pool, 'a destructor');
in_fibers(fn () => (bool) new Awaits($pool, 'a destructor in a fiber'));
in_fibers(function () use ($pool) {
    $garbage = new Awaits($pool, 'the collector');
    $garbage->cycle = $garbage;
    unset($garbage);
    gc_collect_cycles();
});
in_fibers(fn () => print((new Pool(1))->submit(fn () => "a dropped pool\n")->await()));

register_shutdown_function(fn () => new Awaits($pool, 'a shutdown function'));
// The name is in a variable so that this stays a real channel when the test is run on a connected pool.
$class = Channel::class;
Amp\async(fn () => (new $class())->recv())->ignore();
Amp\delay(0);
?>
--EXPECT--
a destructor
a destructor in a fiber
the collector
a dropped pool
a shutdown function
