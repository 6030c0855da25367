--TEST--
A forked child has a descriptor of its own, and the waits that it inherits end there
--SKIPIF--
<?php

require __DIR__ . '/../support/needs-libraries.inc';
if (!extension_loaded('pcntl') || getenv('USE_ZEND_ALLOC') === '0') {
    exit('skip needs pcntl, and no leak check in the child');
}
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/revolt.inc';

$channel = new Channel();
$waiting = Amp\async($channel->recv(...));
Amp\delay(0);
if (($child = pcntl_fork()) === 0) {
    echo (new Pool(1))->submit(fn () => usleep(20_000) . "the child's own task\n")->await();
    show_thrown($waiting->await(...));
    exit;
}
pcntl_waitpid($child, $status);
$channel->send("the parent's value\n");
echo $waiting->await();
?>
--EXPECT--
the child's own task
TaskPool\ClosedException: The wait belongs to the process that forked this one
the parent's value
