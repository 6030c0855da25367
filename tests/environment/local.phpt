--TEST--
A Local is made once in each worker, at its first get()
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Local;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

class Connection
{
    public $uses = 0;
    public $stream;

    public function __construct(private Channel $log)
    {
        $this->stream = fopen('php://memory', 'r');
        $log->send('opened');
    }

    public function __destruct()
    {
        $this->log->send('closed');
    }
}

function drain(Channel $log)
{
    echo json_encode(array_map(fn () => $log->recv(), array_fill(0, count($log), 0))), "\n";
}

$log = new Channel();
$local = new Local(fn () => new Connection($log));
$pool = new Pool(2);
$pool->broadcast(fn () => $local::class);
drain($log);
$use = fn () => ++$local->get()->uses;
echo json_encode([$pool->broadcast($use), $pool->broadcast($use)]), "\n";
drain($log);
$pool->close();
drain($log);
echo json_encode([$use(), $use()]), "\n";

$pool = new Pool(1);
echo $pool->submit($use)->await();
$pool->reload();
echo $pool->submit($use)->await(), "\n";

$attempts = new Channel();
$flaky = new Local(fn () => $attempts->send(1) ?? (count($attempts) === 1 ? throw new LogicException('first') : null));
show_thrown(fn () => $pool->submit($flaky->get(...))->await());
echo json_encode([$pool->submit(fn () => [$flaky->get(), $flaky->get()])->await(), count($attempts)]), "\n";
show_thrown(fn () => new Local(fn () => $pool));
?>
--EXPECTF--
[]
[[1,1],[2,2]]
["opened","opened"]
["closed","closed"]
[1,2]
11
LogicException: first
[[null,null],2]
TaskPool\TransferError: $pool cannot be transferred: %s
