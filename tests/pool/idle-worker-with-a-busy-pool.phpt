--TEST--
A pool that an idle worker keeps can still serve a channel
--FILE--
<?php

$keeper = new TaskPool\Pool(1);
$channel = new TaskPool\Channel();
$keeper->submit(function () use ($channel) {
    $GLOBALS['inner'] = new TaskPool\Pool(1);
    $GLOBALS['inner']->submit(fn () => [usleep(300_000), $channel->send('served')]);
})->await();
$pool = new TaskPool\Pool(1);
$future = $pool->submit(fn () => $channel->recv());
$pool->close();
echo $future->await(), "\n";
?>
--EXPECT--
served
