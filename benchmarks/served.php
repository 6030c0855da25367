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

TaskPool\Pool::connect($server->address)->map('usleep', array_fill(0, 80, 300000), 1);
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
    preg_match('/VmRSS:\s*(\d+)/', (string) file_get_contents("/proc/{$server->process->pid}/status"), $resident);
    printf("%-25s %8d KiB resident in the server\n", $name, $resident[1]);
}
$server->stop();
