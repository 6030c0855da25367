--TEST--
A second loop over an iterator repeats and hides nothing, and await_all() awaits futures whose keys repeat
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

use function TaskPool\as_completed;
use function TaskPool\await_all;

require __DIR__ . '/../stopping/stopping.inc';

$pool = new Pool(2);
$channel = new Channel();
array_map($channel->send(...), [1, 2, 3]);
foreach ([$channel->getIterator(), $pool->stream('abs', [1, 2, 3])] as $iterator) {
    $iterator->next();
    show_thrown(fn () => iterator_to_array($iterator));
    echo $iterator->current(), "\n";
}

$iterator = as_completed([$endless = $pool->submit('spin')], 0);
show_thrown(fn () => iterator_to_array($iterator));
show_thrown(fn () => iterator_to_array($iterator));
$endless->cancel();

$twice = fn (Closure $first) => [yield 'key' => $pool->submit($first), yield 'key' => $pool->submit(fn () => 2)];
echo json_encode(await_all($twice(fn () => 1))), "\n";
show_thrown(fn () => await_all($twice(fn () => throw new LogicException('first'))));
?>
--EXPECT--
Error: Cannot rewind a sequence that has moved on
2
Error: Cannot rewind a sequence that has moved on
2
TaskPool\TimeoutException: The wait timed out; the tasks go on
Error: Cannot rewind a sequence that has failed
{"key":2}
LogicException: first
