--TEST--
select() gives the key of an ended future or of a channel that is ready, and takes nothing
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

use function TaskPool\select;

require __DIR__ . '/../stopping/stopping.inc';

$pool = new Pool(2);
$other = new Pool(1);
[$gate, $progress, $quiet] = [new Channel(), new Channel(), new Channel(0)];
$future = $other->submit(fn () => $gate->recv());
$waitables = ['task' => $future, 7 => $progress, 'quiet' => $quiet];
show_thrown(fn () => select($waitables, 0));
show_thrown(fn () => select($waitables, 0.005));

$pool->submit(fn () => usleep(3000) ?? $progress->send('half'));
var_dump(select($waitables), select($waitables, 0), $progress->recv(0));
$pool->submit(fn () => usleep(3000) ?? $gate->send('result'));
var_dump(select($waitables), $future->await(0));
unset($waitables['task']);
$pool->submit(fn () => usleep(3000) ?? $quiet->close());
var_dump(select($waitables));

$failed = $pool->submit(fn () => throw new LogicException());
$cancelled = start($pool, 'spin');
$cancelled->cancel();
echo select(['failed' => $failed]), ' ', outcome($failed), ' ', select(['cancelled' => $cancelled], 0), "\n";

$channels = array_map(fn () => new Channel(), range(0, 199));
$selectors = array_map(fn () => $pool->submit(fn () => select([...$channels, $channels[0]], 30)), [1, 2]);
usleep(3000);
$channels[150]->send(true);
echo implode(' ', TaskPool\await_all($selectors)), "\n";
?>
--EXPECT--
TaskPool\TimeoutException: The wait timed out
TaskPool\TimeoutException: The wait timed out
int(7)
int(7)
string(4) "half"
string(4) "task"
string(6) "result"
string(5) "quiet"
failed LogicException cancelled
150 150
