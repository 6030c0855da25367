--TEST--
A stream over a channel yields results while the channel is empty, and starts items while it waits for results
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

$pool = new Pool(2);
$todo = new Channel();
$todo->send(3);
foreach ($pool->stream(fn (int $number) => $number - 1, $todo) as $number) {
    echo "$number ";
    $number ? $todo->send($number) : $todo->close();
}

[$todo, $reply] = [new Channel(), new Channel()];
$todo->send('first');
echo implode(' ', $pool->map(function (string $item) use ($todo, $reply) {
    if ($item === 'second') {
        $reply->send('answered');
        $todo->close();
        return 'answering';
    }
    $todo->send('second');
    return $reply->recv(30);
}, $todo)), "\n";
?>
--EXPECT--
2 1 0 answered answering
