--TEST--
Values that a worker process moves through shared memory keep their order, their count and the channel's capacity
--FILE--
<?php

use TaskPool\Backend;
use TaskPool\Channel;
use TaskPool\ClosedException;
use TaskPool\Pool;
use TaskPool\Shared;
use TaskPool\TimeoutException;

function value(int $n)
{
    return match (true) {
        $n % 1009 === 0 => str_repeat('x', 40_000) . $n,
        $n % 503 === 0 => new Shared($n),
        $n % 7 === 0 => ['n' => $n, 'text' => str_repeat('y', $n % 300)],
        default => $n,
    };
}

function send_values(Channel $channel)
{
    for ($n = 0; $n < 12_000; $n++) {
        $channel->send(value($n));
    }
    $channel->close();
}

function count_right(Channel $channel)
{
    $right = 0;
    foreach ($channel as $n => $value) {
        $right += (int) ($value instanceof Shared ? $value->get() === $n : $value === value($n));
    }
    return $right;
}

$pool = new Pool(2, backend: Backend::Processes);
foreach ([null, 100] as $capacity) {
    $receiver = $pool->submit('count_right', $channel = new Channel($capacity));
    send_values($channel);
    echo $receiver->await(), ' ';
    $pool->submit('send_values', $channel = new Channel($capacity));
    echo count_right($channel), ' ';
    $pool->submit('send_values', $channel = new Channel($capacity));
    echo $pool->submit('count_right', $channel)->await(), "\n";
}

echo "A worker's steps are seen at once, and it sees the script's\n";
[$values, $steps, $go] = [new Channel(10), new Channel(0), new Channel(0)];
$worker = $pool->submit(function () use ($values, $steps, $go) {
    $step = fn ($news) => [$steps->send($news), $go->recv()];
    array_map($values->send(...), ['a', 'b', 'c']);
    $step('sent 3');
    try {
        for ($sent = 0;; $sent++) {
            $values->send("w$sent", 0);
        }
    } catch (TimeoutException) {
        $step("room for $sent");
    }
    $step($values->recv() . $values->recv() . $values->recv());
    $values->send('y');
    $step($values->recv());
    try {
        $values->send('z');
    } catch (ClosedException) {
        return implode(' ', iterator_to_array($values));
    }
});
$acts = [fn () => $values->send('d'), fn () => null, fn () => print($values->recv() . "\n"), $values->close(...)];
foreach ($acts as $act) {
    echo $steps->recv(), ', ', count($values), " waiting\n";
    $act();
    $go->send(true);
}
echo $worker->await(), "\n";

echo "More channels than ports\n";
$channels = array_map(fn () => new Channel(), range(0, 10));
$pool->submit(function () use ($channels) {
    for ($n = 0; $n < 1100; $n++) {
        $channels[intdiv($n, 5) % 11]->send($n);
    }
})->await();
var_dump($pool->submit(function () use ($channels) {
    return array_map(fn ($n) => $channels[intdiv($n, 5) % 11]->recv(0), range(0, 1099)) === range(0, 1099);
})->await());

echo "A script that has gone to sleep is woken\n";
$slow = new Channel(3);
$pool->submit(fn () => array_map(fn ($n) => [usleep(5000), $slow->send($n)], range(1, 6)));
echo implode(array_map(fn () => $slow->recv(5), range(1, 6))), "\n";
$receiveSlowly = fn () => [usleep(5000), $slow->recv()][1];
$receiver = $pool->submit(fn () => implode(array_map($receiveSlowly, range(1, 5))) . $go->recv());
array_map(fn ($n) => $slow->send($n, 5), range(1, 8));
$go->send('!');
echo $receiver->await(), "\n";
?>
--EXPECT--
12000 12000 12000
12000 12000 12000
A worker's steps are seen at once, and it sees the script's
sent 3, 3 waiting
room for 6, 10 waiting
abc, 7 waiting
d
w0, 6 waiting
w1 w2 w3 w4 w5 y
More channels than ports
bool(true)
A script that has gone to sleep is woken
123456
12345!
