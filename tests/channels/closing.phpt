--TEST--
close() keeps what was sent, refuses more, and wakes everyone who waits
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../stopping/stopping.inc';

$channel = new Channel();
array_map($channel->send(...), ['a', 'b', 'c', 'd']);
var_dump($channel->isClosed());
$channel->close();
$channel->close();
var_dump($channel->isClosed());
show_thrown(fn () => $channel->send('e'));
foreach ($channel as $value) {
    echo "$value, and break takes no more: ";
    break;
}
echo $channel->recv(), json_encode(iterator_to_array($channel)), json_encode(iterator_to_array($channel)), "\n";
show_thrown(fn () => $channel->recv(0));

$pool = new Pool(5);
[$empty, $full, $rendezvous] = $channels = [new Channel(), new Channel(1), new Channel(0)];
$full->send('kept');
$waits = [
    fn () => $empty->recv(),
    fn () => $empty->recv(1000),
    fn () => iterator_count($empty),
    fn () => $full->send('lost'),
    fn () => $rendezvous->send('lost'),
];
$futures = array_map(fn ($wait) => start($pool, fn (Channel $started) => $started->send(true) ?? $wait()), $waits);
TaskPool\select([$rendezvous], 30);
array_map(fn (Channel $channel) => $channel->close(), $channels);
echo implode(' ', array_map(outcome(...), $futures)), "\n";
echo json_encode(array_map(iterator_to_array(...), $channels)), "\n";
?>
--EXPECT--
bool(false)
bool(true)
TaskPool\ClosedException: The channel is closed
a, and break takes no more: b["c","d"][]
TaskPool\ClosedException: The channel is closed
ClosedException ClosedException 0 ClosedException ClosedException
[[],["kept"],[]]
