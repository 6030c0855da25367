--TEST--
A closure leaves an unused $this behind wherever it is in a message, and takes one that it uses
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

class Service
{
    private const NAME = 'service';

    public function __construct(private mixed $state)
    {
    }

    public function unused()
    {
        return fn () => self::NAME . ' of ' . static::class;
    }

    public function used()
    {
        return fn () => fn () => $this->state;
    }
}

$pool = new Pool(1);
$callback = (new Service(STDIN))->unused();
$channel = new Channel();
$channel->send($callback);
echo $pool->submit(fn (object $job) => $job->steps[0](), (object) ['steps' => [$callback]])->await(), "\n";
echo $pool->submit(fn () => $channel->recv()())->await(), "\n";
echo $pool->submit(fn () => (new Service(STDIN))->unused())->await()(), "\n";
echo $pool->submit(fn (Closure $inner) => $inner()(), (new Service('state'))->used())->await(), "\n";
show_thrown(fn () => $pool->submit('is_object', (new Service(STDIN))->used()));
?>
--EXPECTF--
service of Service
service of Service
service of Service
state
TaskPool\TransferError: $args[0]::$this->state cannot be transferred: it is a resource (stream). %s a static closure %s
