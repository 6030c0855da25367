--TEST--
A task that cancel() has ended takes no value that is sent afterwards
--FILE--
<?php

$pool = new TaskPool\Pool(1);
$lost = 0;
for ($round = 0; $round < 100; $round++) {
    [$started, $values] = [new TaskPool\Channel(), new TaskPool\Channel()];
    $future = $pool->submit(fn () => [$started->send(true), $values->recv()]);
    $started->recv();
    $future->cancel();
    $values->send('late');
    $pool->submit(fn () => null)->await();
    $lost += 1 - count($values);
}
var_dump($lost);
?>
--EXPECT--
int(0)
