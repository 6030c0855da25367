--TEST--
An iterator's items travel to a served pool in batches, and one that cannot cross loses none before it
--FILE--
<?php

use TaskPool\{Channel, Pool, Shared};

require __DIR__ . '/served.inc';

function items(string $folder, mixed ...$rest)
{
    yield 'first' => "$folder/go";
    yield from $rest;
    touch("$folder/go");
}

$server = new Server(1);
$pool = Pool::connect($server->address);
$folder = $server->folder;

// Settings are put back after each batch, so the precision counts the items of one.
$place = function (mixed $item) {
    for (; is_string($item) && !file_exists($item); usleep(1000));
    ini_set('precision', $place = ini_get('precision') + 1);
    return [$item instanceof Shared ? $item->get() : gettype($item), $place - 14];
};
echo json_encode($pool->map($place, items($folder, 1, new Shared('shared'), new stdClass(), 4), 3)), "\n";

unlink("$folder/go");
$results = $pool->stream($place, items($folder, 1, new Channel()), batchSize: 3);
touch("$folder/go");
show_thrown(function () use ($results) {
    foreach ($results as $key => $result) {
        echo $key, ' ';
    }
});

$numbers = new ArrayIterator(range(1, 20000));
var_dump($pool->map(fn (int $number) => -$number, $numbers) === range(-1, -20000));
$stats = $pool->stats();
echo "$stats->completed $stats->pending $stats->running ", $server->stop(), "\n";
?>
--EXPECT--
{"first":["string",1],"0":["integer",1],"1":["shared",2],"2":["object",3],"3":["integer",1]}
first 0 TaskPool\TransferError: The task cannot be transferred: a TaskPool\Channel cannot cross between a served pool and its client
bool(true)
20007 0 0 status 0
