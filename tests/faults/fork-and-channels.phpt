--TEST--
The child of a script's or a task's fork is refused the channels from before, and its own work as documented
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!function_exists('pcntl_fork') || is_sanitized()) {
    exit('skip needs pcntl, and a sanitizer does not survive a fork beside threads');
}
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

function fork_and_use(Channel $old)
{
    if ($child = pcntl_fork()) {
        pcntl_waitpid($child, $status);
        return "status $status";
    }
    $own = new Channel();
    $own->send('own channel');
    echo $own->recv(30), "\n";
    show_thrown(fn () => $old->recv(0));

    $pool = new Pool(1);
    $pool->submit(fn () => $own->send('from its pool'));
    echo $own->recv(30), "\n";
    show_thrown(fn () => $pool->submit(fn () => $old->recv(0))->await(30));

    $unserved = $pool->submit(fn () => $own->recv());
    $pool->close();
    show_thrown($unserved->await(...));

    $own->send(str_repeat('x', 1 << 20));
    exit(0);
}

$old = new Channel();
$old->send('untouched');
echo fork_and_use($old), "\n\n";
$pool = new Pool(1);
echo $pool->submit('fork_and_use', $old)->await(60), "\n";
echo $old->recv(0), "\n";
var_dump(TaskPool\memory()['channels']->live < 1 << 20);
?>
--EXPECT--
own channel
TaskPool\ClosedException: The channel belongs to the process that forked this one
from its pool
TaskPool\ClosedException: The channel belongs to the process that forked this one
TaskPool\ClosedException: The pool is ending, and nobody is left to serve the channel
status 0

own channel
TaskPool\ClosedException: The channel belongs to the process that forked this one
from its pool
TaskPool\ClosedException: The channel belongs to the process that forked this one
TaskPool\ClosedException: The pool is ending, and nobody is left to serve the channel
status 0
untouched
bool(true)
