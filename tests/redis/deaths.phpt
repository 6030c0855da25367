--TEST--
The tasks of a dead server fail or are retried, and those of a dead client are cancelled
--SKIPIF--
<?php

require __DIR__ . '/redis.inc';
skip_without_redis();
?>
--FILE--
<?php

use TaskPool\Task;

require __DIR__ . '/redis.inc';

$queue = new Queue('&lease=1');
$doomed = $queue->serve(2);
$pool = $queue->connect();
$plain = $pool->submit($queue->blocker('plain'));
$retried = $pool->submit(new Task($queue->blocker('retried'), retries: 1));
$queue->runs('plain');
$queue->runs('retried');

$survivor = $queue->serve(2);
$lasting = $pool->submit($queue->blocker('lasting'));
$queue->runs('lasting');
$client = $queue->client(<<<PHP
    \$pool->submit(function () {
        try {
            file_put_contents('$queue->folder/orphan', "\\n");
            sleep(60);
        } finally {
            file_put_contents('$queue->folder/orphan', "\\n", FILE_APPEND);
        }
    });
    \$pool->submit('touch', '$queue->folder/never');
    sleep(60);
    PHP);
$queue->runs('orphan');
wait_until(fn () => $queue->status()['queued'] === 1);
$client->signal(9);
$doomed->signal(9);

show_thrown($plain->await(...));
$queue->runs('orphan', 2);
$queue->runs('retried', 2);
array_map($queue->release(...), ['retried', 'lasting', 'plain']);
echo $retried->await(), ' ', $lasting->await(), ' ', $pool->submit('abs', -1)->await(), "\n";
echo 'runs: ', implode(' ', array_map($queue->runs(...), ['plain', 'retried', 'lasting'])), "\n";
var_dump(file_exists("$queue->folder/never"));
$stats = $pool->stats();
echo "$stats->workers workers, $stats->retries retry, $stats->failed failed, $stats->pending pending\n";
?>
--EXPECTF--
TaskPool\WorkerError: The task's server was lost: it has died, or could not reach Redis for a whole lease%S
released released 1
runs: 1 2 1
bool(false)
2 workers, 1 retry, 1 failed, 0 pending
