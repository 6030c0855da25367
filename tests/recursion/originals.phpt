--TEST--
An object that a task gave to a subtask destructs after both have ended, at the end of the worker's next task
--FILE--
<?php

use TaskPool\{Channel, Pool};

require __DIR__ . '/../support/helpers.inc';

class Temporary
{
    public function __construct(private Channel $log)
    {
    }

    public function __destruct()
    {
        $this->log->send('destructed');
    }
}

$pool = new Pool(1);
$log = new Channel();
$pool->submit(function () use ($pool, $log) {
    $pool->submit(fn (Temporary $copy) => $log->send('used'), new Temporary($log));
})->await();
wait_until(fn () => $pool->submit(fn () => count($log))->await() === 2);
echo $log->recv(), ', ', $log->recv(), "\n";
?>
--EXPECT--
used, destructed
