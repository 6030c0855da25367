--TEST--
Many fibers wait on one descriptor, and a change resumes only the fiber that it concerns
--SKIPIF--
<?php

require __DIR__ . '/../support/needs-libraries.inc';
?>
--FILE--
<?php

use Revolt\EventLoop;
use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/revolt.inc';

const FIBERS = 300;

final class CountingWaiter implements TaskPool\Waiter
{
    public int $suspensions = 0;
    public array $streams = [];

    public function __construct(private TaskPool\Waiter $inner)
    {
    }

    public function watch(mixed $stream, Closure $wake): void
    {
        $this->streams[(int) $stream] = true;
        $this->inner->watch($stream, $wake);
    }

    public function unwatch(): void
    {
        $this->inner->unwatch();
    }

    public function suspend(int $id, ?float $timeout): void
    {
        $this->suspensions++;
        $this->inner->suspend($id, $timeout);
    }

    public function resume(int $id): void
    {
        $this->inner->resume($id);
    }
}

TaskPool\set_waiter($waiter = new CountingWaiter(TaskPool\set_waiter(null)));

/** Lets all fibers begin to wait, and then releases them one at a time. */
function check(string $name, Closure $wait, Closure $release)
{
    global $waiter;
    $waiter->suspensions = 0;
    $futures = array_map(fn () => Amp\async($wait), range(1, FIBERS));
    for ($i = 1; $i <= FIBERS; $i++) {
        Amp\delay(0);
        $release($i);
    }
    $sum = array_sum(Amp\Future\await($futures));
    echo "$name: $sum, ", $waiter->suspensions <= 5 * FIBERS ? 'few' : $waiter->suspensions, " suspensions\n";
}

$channel = new Channel(0);
$pool = new Pool(1);
$bounded = new Pool(1, queueSize: 1);
$take = fn () => $channel->recv();
check('recv', $take, $channel->send(...));
check('send', fn () => (int) $channel->send(1), $take);
check('await', fn () => $pool->submit($take)->await(), $channel->send(...));
check('select', fn () => TaskPool\select([1 => $pool->submit($take)]), $channel->send(...));
check('full queue', fn () => $bounded->submit($take)->await(), $channel->send(...));
echo count($waiter->streams), " stream\n";

echo "-- a long wait does not poll\n";
$waiter->suspensions = 0;
EventLoop::delay(0.25, fn () => $channel->send(1));
$pool->submit($take)->await();
var_dump($waiter->suspensions <= 3);

echo "-- a map() whose results are always ready lets timers run\n";
$hasFired = false;
$items = function () use (&$hasFired) {
    EventLoop::delay(0.005, function () use (&$hasFired) {
        $hasFired = true;
    });
    while (!$hasFired) {
        yield 1;
    }
};
var_dump($pool->map('abs', $items()) !== []);
?>
--EXPECT--
recv: 45150, few suspensions
send: 0, few suspensions
await: 45150, few suspensions
select: 300, few suspensions
full queue: 45150, few suspensions
1 stream
-- a long wait does not poll
bool(true)
-- a map() whose results are always ready lets timers run
bool(true)
