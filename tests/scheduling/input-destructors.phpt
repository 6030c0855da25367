--TEST--
A result that is passed on destructs once, after the tasks that were given it
--FILE--
<?php

use TaskPool\{Channel, Pool};

require __DIR__ . '/../support/helpers.inc';

class Lease
{
    public function __construct(public string $log)
    {
    }

    public function __destruct()
    {
        file_put_contents($this->log, 'destructed ', FILE_APPEND);
    }
}

function show(string $name, Closure $scenario)
{
    $log = temporary_folder() . '/log';
    $pool = new Pool(2);
    $use = static fn (Lease $lease) => file_put_contents($lease->log, 'used ', FILE_APPEND);
    $scenario($pool, fn () => $pool->submit(static fn () => new Lease($log)), $use);
    $pool->close();
    echo "$name: ", trim(file_get_contents($log)), "\n";
}

show('dropped', fn ($pool, $make, $use) => $pool->submit($use, $make()));
show('two users', function ($pool, $make, $use) {
    $lease = $make();
    $pool->submit($use, $lease);
    $pool->submit($use, $lease, $lease)->await();
});
show('read before', function ($pool, $make, $use) {
    $lease = $make();
    $lease->await();
    $pool->submit($use, $lease);
});
show('read after', function ($pool, $make, $use) {
    $gate = new Channel(1);
    $lease = $make();
    $pool->submit($use, $lease, $pool->submit(fn () => $gate->recv()));
    $lease->await();
    unset($lease);
    $gate->send(1);
});
show('cancelled', function ($pool, $make, $use) {
    $blocker = $pool->submit(fn () => sleep(100));
    $pool->submit($use, $make(), $blocker);
    $blocker->cancel();
});
show('handed through', function ($pool, $make, $use) {
    for ($i = 0, $last = $make(); $i < 1000; $i++) {
        $last = $pool->submit(static fn (Lease $lease) => $lease, $last);
    }
    $lease = $last->await();
    unset($last);
    $pool->close();
    $use($lease);
});
?>
--EXPECT--
dropped: used destructed
two users: used used destructed
read before: used destructed
read after: used destructed
cancelled: destructed
handed through: used destructed
