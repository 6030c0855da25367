--TEST--
reload(wait: true) returns once every worker is new, and throws if a bootstrap failed or the wait cannot end
--FILE--
<?php

use TaskPool\{Channel, Pool, WorkerError};

use function TaskPool\worker_id;

require __DIR__ . '/gate.inc';

$file = temporary_folder() . '/release';
file_put_contents($file, 'one');
$started = new Channel();
$pool = new Pool(2, bootstrap: function () use ($file, $started) {
    $release = $GLOBALS['release'] = file_get_contents($file);
    if ($release === 'bad' || ($release === 'half bad' && worker_id() === 1)) {
        throw new DomainException("$release release");
    }
    $started->send($release);
});
$drain = fn () => array_map(fn () => $started->recv(), array_fill(0, count($started), null));
wait_until(fn () => count($started) === 2);
$drain();

echo "-- it waits for a running task, and adds no task of its own\n";
$running = $pool->submit(fn () => $started->send('running') . usleep(150_000) . $GLOBALS['release']);
$started->recv();
file_put_contents($file, 'two');
$pool->reload(wait: true);
show([$drain(), $running->isDone(), $running->await(), $pool->stats()->restarts]);
show_counts($pool);

echo "-- it does not wait for the queue\n";
$gate = new Channel();
$pool->submit('usleep', 50_000);
$pool->submit('usleep', 50_000);
$queued = $pool->submit(fn () => $GLOBALS['release'] === 'three' && $gate->recv());
file_put_contents($file, 'three');
$pool->reload(wait: true);
show($drain());
$gate->send(true);
$queued->await();

echo "-- a failed bootstrap\n";
foreach (['bad', 'half bad'] as $release) {
    file_put_contents($file, $release);
    try {
        $pool->reload(wait: true);
    } catch (WorkerError $error) {
        echo $error->getMessage(), "\n", $error->getPrevious()::class, "\n";
    }
}
file_put_contents($file, 'four');
$pool->reload(wait: true);
show($drain());

echo "-- a task that waits for the caller\n";
$gate = occupy($pool);
show_thrown(fn () => $pool->reload(wait: true));
$gate->close();
wait_until(fn () => count($started) === 2);
$pool->close();
show_thrown(fn () => $pool->reload(wait: true));
?>
--EXPECTF--
-- it waits for a running task, and adds no task of its own
[["two","two"],true,"one",2]
pending 0, running 0, completed 1, failed 0, cancelled 0
-- it does not wait for the queue
["three","three"]
-- a failed bootstrap
The worker's bootstrap failed: DomainException: bad release in %s
DomainException
The worker's bootstrap failed: DomainException: half bad release in %s
DomainException
["half bad","four","four"]
-- a task that waits for the caller
Error: Deadlock: this wait can never end, because running tasks wait for a channel that nobody is left to serve or close
TaskPool\ClosedException: The pool is closed
