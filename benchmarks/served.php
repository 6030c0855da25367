<?php

/**
 * Usage: served.php [REQUESTS]. A served pool as requests of Debian's PHP-FPM see it; each has loaded 500 classes.
 * REQUESTS is how many go into the two windows of the server's memory. TEST_PHP_EXTRA_ARGS has the options that load
 * the extension, unless php.ini does.
 */

declare(strict_types=1);

require __DIR__ . '/../tests/served/fpm.inc';

const ECHO_SERVER = <<<'PHP'
    $listener = stream_socket_server($argv[1]);
    echo "listening\n";
    while ($peer = stream_socket_accept($listener)) {
        while (fread($peer, 1) !== '') {
            fwrite($peer, 'x');
        }
    }
    PHP;

// One task notes when it is stopped, and the others fill the queue.
const BUSY_CLIENT = <<<'PHP'
    $futures[] = $pool->submit(function (string $file) {
        try {
            sleep(60);
        } finally {
            file_put_contents($file, hrtime(true));
        }
    }, __DIR__ . '/stopped');
    while (count($futures) <= 100000) {
        $futures[] = $pool->submit('usleep', 20000);
    }
    $pool->stats();
    echo "queued\n";
    sleep(60);
    PHP;

$server = new Server(80);
$classes = array_map(static fn (int $number): string => "class C$number { function f() {} }", range(1, 500));
file_put_contents("$server->folder/classes.php", '<?php ' . implode("\n", $classes));
// Without a timeout, PHP reads from a socket with one system call.
$echo = new Child(php_command('-d', 'default_socket_timeout=-1', '-r', ECHO_SERVER, "$server->address.echo"));
$echo->line();
$fpm = new Fpm($server->folder, 20);

/** The times, in µs, of so many rounds of requests. */
$times = static function (string $work, int $rounds, int $atOnce = 1) use ($fpm, $server): array {
    $query = http_build_query(['work' => $work, 'address' => $server->address, 'folder' => $server->folder]);
    for ($times = []; $rounds--;) {
        $send = static fn (): Closure => $fpm->send(__DIR__ . '/lib/served-page.php', $query);
        foreach (array_map($send, range(1, $atOnce)) as $answer) {
            $times[] = is_numeric($body = $answer()) ? (float) $body : throw new RuntimeException($body);
        }
    }
    return $times;
};
$median = static function (array $times): float {
    sort($times);
    return $times[intdiv(count($times), 2)];
};

/** The resident memory of these processes together, in KiB. */
$resident = static fn (array $pids): int => array_sum(array_map(
    static fn (int $pid): int => (int) explode('VmRSS:', (string) file_get_contents("/proc/$pid/status"))[1],
    $pids,
));

$pool = TaskPool\Pool::connect($server->address);
$workers = $pool->map(static function (): int {
    usleep(300000);
    return (int) getmypid();
}, range(1, 80), 1);
$own = $median($times('own', 9));
$first = $median($times('first', 1000));
for ($further = $byte = []; count($byte) < 21;) {
    [$further[], $byte[]] = [$times('further', 1)[0], $times('byte', 1)[0]];
}
[$further, $byte] = [$median($further), $median($byte)];
printf("new Pool(1) and one task  %8.0f µs\n", $own);
printf("connect() and one task    %8.0f µs, %.0f times as fast\n", $first, $own / $first);
printf("a byte there and back     %8.1f µs\n", $byte);
printf("each further task         %8.1f µs, %.1f round trips\n", $further, $further / $byte);
printf("four of 50 ms             %8.2f times serial\n", 2e5 / $median($times('four', 5)));
printf("the same, 20 at once      %8.2f times serial\n", 2e5 / $median($times('four', 5, 20)));
$requests = (int) ($argv[1] ?? 100000);
foreach (['warm-up' => 0.1, 'first window' => 0.5, 'second window' => 0.5] as $name => $share) {
    $times('local', (int) ceil($requests * $share / 10), 10);
    $sizes = [$resident([$server->process->pid]), $resident(array_unique($workers))];
    printf("%-25s %8d KiB resident in the server, %d in its workers\n", $name, ...$sizes);
}

$start = hrtime(true);
iterator_count($pool->stream('abs', new ArrayIterator(range(1, 100000))));
printf("an item of an iterator    %8.1f µs\n", (hrtime(true) - $start) / 1e8);

$busy = $server->client(BUSY_CLIENT);
$busy->line();
$start = hrtime(true);
$pool->submit('abs', 1)->await();
printf("behind 100,000 of another %8.1f ms\n", (hrtime(true) - $start) / 1e6);
$start = hrtime(true);
$busy->signal(9);
wait_until(static fn (): bool => (bool) @file_get_contents("$server->folder/stopped"));
printf("a killed client's task    %8.1f ms\n", ((int) file_get_contents("$server->folder/stopped") - $start) / 1e6);
$server->stop();
