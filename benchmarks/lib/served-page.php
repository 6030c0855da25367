<?php

/** The page that served.php requests from PHP-FPM. It prints the time of one piece of work, in µs. */

declare(strict_types=1);

use TaskPool\Local;
use TaskPool\Pool;

['work' => $work, 'address' => $address, 'folder' => $folder] = $_GET;
require "$folder/classes.php";

$repeats = 1;
$start = hrtime(true);
if ($work === 'byte') {
    ini_set('default_socket_timeout', '-1');
    $socket = stream_socket_client("$address.echo");
    for ($start = hrtime(true); $repeats <= 1000; $repeats++) {
        fwrite($socket, 'x');
        fread($socket, 1);
    }
} elseif ($work === 'four') {
    Pool::connect($address)->map('usleep', array_fill(0, 4, 50000), 1);
} else {
    $pool = $work === 'own' ? new Pool(1) : Pool::connect($address);
    $local = $work === 'local' ? new Local(static fn (): int => 1) : null;
    $task = static fn (): ?int => $local?->get();
    $pool->submit($task)->await();
}
if ($work === 'further') {
    for ($start = hrtime(true); $repeats <= 1000; $repeats++) {
        $pool->submit($task)->await();
    }
}
echo (hrtime(true) - $start) / 1e3 / max($repeats - 1, 1);
