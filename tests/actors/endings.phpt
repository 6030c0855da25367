--TEST--
An actor finishes its calls and destroys its object when it is closed or its last handle goes
--FILE--
<?php

use TaskPool\{Actor, Channel, Pool};

require __DIR__ . '/../support/helpers.inc';

class Journal
{
    private int $count = 0;

    public function __construct(private string $name, private ?Channel $log = null, private ?Actor $next = null)
    {
    }

    public function add()
    {
        usleep(2000);
        $this->next?->call('add');
        return ++$this->count;
    }

    public function run(Closure $code)
    {
        return $code();
    }

    public function __destruct()
    {
        $text = "$this->name ended after $this->count calls\n";
        $this->log ? $this->log->send($text) : print($text);
    }
}

function call_often(Actor $actor)
{
    for ($i = 0; $i < 10; $i++) {
        $actor->call('add');
    }
}

$pool = new Pool(1);

$actor = new Actor(fn () => new Journal('closed'));
call_often($actor);
$actor->close();
$actor->close();
show_thrown(fn () => $actor->call('add'));
show_thrown($pool->submit('call_often', $actor)->await(...));

$actor = new Actor(fn () => new Journal('dropped'));
$pool->submit('call_often', $actor)->await();
$last = $actor->call('add');
unset($actor);
echo 'its last call gave ', $last->await(), "\n";

new Actor(fn () => new Journal('unused'));

$actor = new Actor(fn () => new Journal('closed by a task'));
$pool->submit(fn () => [call_often($actor), $actor->close(), print("close() returned\n")])->await();
show_thrown(fn () => $actor->call('add'));

$actor = new Actor(fn () => new Journal('closed by itself'));
$actor->call('run', fn () => $actor->close())->await();
$actor->close();

[$log, $gate] = [new Channel(), new Channel()];
$actor = new Actor(fn () => new Journal('dropped by a task', $log));
$pool->submit(fn () => [$gate->recv(), call_often($actor)]);
unset($actor);
$gate->send(1);
echo $log->recv(30);

$inner = new Actor(fn () => new Journal('inner'));
$outer = new Actor(fn () => new Journal('outer', next: $inner));
$pool->submit(fn () => [usleep(50_000), call_often($outer)]);
echo "the script ends\n";
?>
--EXPECTF--
closed ended after 10 calls
TaskPool\ClosedException: The actor is closed
TaskPool\ClosedException: The actor is closed
dropped ended after 11 calls
its last call gave 11
unused ended after 0 calls
closed by a task ended after 10 calls
close() returned
TaskPool\ClosedException: The actor is closed
closed by itself ended after 0 calls
dropped by a task ended after 10 calls
the script ends
outer ended after 10 calls
inner ended after 10 calls
