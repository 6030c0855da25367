--TEST--
After a burst of tiny tasks every worker process takes tasks again, even while the script waits for none
--FILE--
<?php

use TaskPool\Backend;
use TaskPool\Channel;
use TaskPool\Pool;

use function TaskPool\await_all;

$pool = new Pool(4, backend: Backend::Processes);
for ($round = 0; $round < 5; $round++) {
    [$started, $go] = [new Channel(), new Channel()];
    $futures = array_map(fn () => $pool->submit(static fn () => 1), range(1, 2000));
    $round % 2 && await_all($futures);
    for ($i = 0; $i < 4; $i++) {
        $futures[] = $pool->submit(fn () => $started->send(true) ?? $go->recv());
    }
    // count() serves no mailbox, so the workers must ask for these tasks themselves.
    for ($until = time() + 30; count($started) < 4 && time() < $until;) {
        usleep(1000);
    }
    echo count($started), ' ';
    array_map($go->send(...), [1, 1, 1, 1]);
    echo array_sum(await_all($futures)), "\n";
}
?>
--EXPECT--
4 2004
4 2004
4 2004
4 2004
4 2004
