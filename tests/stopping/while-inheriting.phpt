--TEST--
A stop that finds a new worker taking over the submitter's code leaves none of that out
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/stopping.inc';

final class SlowLoader
{
    public function __construct(private Channel $started, private Channel $pauses)
    {
    }

    public function __wakeup()
    {
        $this->started->send(true);
        array_map('usleep', drain($this->pauses));
    }

    public function __invoke(string $class)
    {
        $class === 'Loaded' && class_alias(OnDestruct::class, $class);
    }
}

spl_autoload_register(new SlowLoader($started = new Channel(), $pauses = new Channel()));
foreach (['a moment' => 5000, 'for ever' => 60_000_000] as $duration => $microseconds) {
    drain($started);
    $pauses->send($microseconds);
    $pool = new Pool(1);
    $future = $pool->submit('spin');
    $started->recv(30);
    $future->cancel();
    echo "$duration: ", outcome($pool->submit(fn () => class_exists('Loaded') ? 'loaded' : 'missing')), "\n";
    $pool->close();
}
?>
--EXPECT--
a moment: loaded
for ever: loaded
