<?php

// One request of a web server. ?end= says how it ends.

use TaskPool\Channel;
use TaskPool\Pool;

function square(int $n)
{
    return $n * $n;
}

$pool = new Pool(2);
$n = (int) $_GET['n'];
$shared = new TaskPool\Shared(range(1, $n));
echo PHP_SAPI, ' ', array_sum($pool->map(fn ($i) => square($shared->get()[$i]), range(0, $n - 1)));
echo ' ', json_encode($pool->submit(fn () => [$_GET, header('X-From-Worker: 1')][0])->await());

$started = new Channel();
switch ($_GET['end']) {
    case 'blocked':
        $pool->submit(fn () => iterator_count(new Channel()));
        error_reporting(E_ALL & ~E_USER_WARNING);
        break;
    case 'death':
        try {
            $pool->submit(fn () => exit(1))->await();
        } catch (TaskPool\WorkerError $error) {
            echo ' ', $error->getMessage();
        }
        break;
    case 'fatal':
    case 'uncaught':
        $pool->submit(fn () => [$started->send(true), sleep(1000)]);
        $started->recv();
        ini_set('display_errors', '0');
        if ($_GET['end'] === 'fatal') {
            eval('function strlen() {}');
        }
        throw new LogicException();
}
