--TEST--
At the end of the script, an argument still destructs only after its task
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

class Announcer
{
    public function __construct(private Closure $announce)
    {
    }

    public function __destruct()
    {
        ($this->announce)();
    }
}

// PHP destructs what is still held in the order of its creation, so the argument's turn comes first.
$gate = new Channel();
$objects[] = new Announcer(fn () => print("the argument destructs\n"));
$objects[] = new Announcer(fn () => $gate->send(1));
$objects[] = new Pool(1);
$objects[2]->submit(fn (Announcer $argument) => $gate->recv() && print("the task ends\n"), $objects[0]);
?>
--EXPECT--
the task ends
the argument destructs
