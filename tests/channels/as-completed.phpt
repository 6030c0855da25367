--TEST--
as_completed() yields futures as they end, and await_all() throws the first failure at once
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

use function TaskPool\as_completed;
use function TaskPool\await_all;

require __DIR__ . '/../stopping/stopping.inc';

$pools = [new Pool(2), new Pool(1)];
$gates = ['a' => new Channel(), 'b' => new Channel(), 5 => new Channel()];
$futures = [
    'a' => $pools[0]->submit(fn () => $gates['a']->recv()),
    'b' => $pools[1]->submit(fn () => throw new LogicException($gates['b']->recv())),
    5 => $pools[0]->submit(fn () => $gates[5]->recv()),
];
show_thrown(fn () => iterator_to_array(as_completed($futures, 0.002)));
show_thrown(fn () => await_all($futures, 0));

$gates['b']->send('failed first');
show_thrown(fn () => await_all($futures));
$steps = [fn () => $gates[5]->send('five'), fn () => $futures['a']->cancel(), fn () => null];
foreach (as_completed($futures, 30) as $key => $future) {
    echo json_encode([$key, $future === $futures[$key], $future->isDone(), outcome($future)]), "\n";
    array_shift($steps)();
}

echo json_encode([iterator_to_array(as_completed([])), await_all([])]), "\n";
$twice = $pools[0]->submit(fn () => usleep(2000) ?? 'twice');
echo json_encode(array_map(outcome(...), iterator_to_array(as_completed(['x' => $twice, 'y' => $twice])))), "\n";

$generate = function () use ($pools) {
    foreach (range(1, 500) as $n) {
        yield "key $n" => $pools[$n % 2]->submit(fn () => $n);
    }
};
$sum = 0;
foreach (as_completed($generate()) as $key => $future) {
    $sum += $key === 'key ' . $future->await(0) ? $future->await(0) : 0;
}
var_dump($sum, array_values(await_all($generate())) === range(1, 500));
?>
--EXPECTF--
TaskPool\TimeoutException: %s
TaskPool\TimeoutException: %s
LogicException: failed first
["b",true,true,"LogicException"]
[5,true,true,"five"]
["a",true,true,"CancelledException"]
[[],[]]
{"x":"twice","y":"twice"}
int(125250)
bool(true)
