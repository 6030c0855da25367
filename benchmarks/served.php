<?php

/**
 * Usage: served.php [REQUESTS]. A served pool as requests of Debian's PHP-FPM see it; each has loaded 500 classes.
 * TEST_PHP_EXTRA_ARGS has the options that load the extension, unless php.ini does.
 */

declare(strict_types=1);

require __DIR__ . '/../tests/served/fpm.inc';

$server = new Server(80);
$classes = array_map(static fn (int $number): string => "class C$number { function f() {} }", range(1, 500));
file_put_contents("$server->folder/classes.php", '<?php ' . implode("\n", $classes));
file_put_contents($page = "$server->folder/page.php", "<?php \$address = '$server->address';" . <<<'PHP'
    require __DIR__ . '/classes.php';
    $start = hrtime(true);
    $pool = isset($_GET['own']) ? new TaskPool\Pool(1) : TaskPool\Pool::connect($address);
    $local = isset($_GET['local']) ? new TaskPool\Local(fn () => 1) : null;
    isset($_GET['four']) ? $pool->map('usleep', array_fill(0, 4, 50000), 1)
        : $pool->submit(fn () => $local?->get())->await();
    for ($i = 0, $start = isset($_GET['more']) ? hrtime(true) : $start; isset($_GET['more']) && $i < 1000; $i++) {
        $pool->submit(fn () => null)->await();
    }
    echo (hrtime(true) - $start) / 1e3 / max($i, 1);
    PHP);
$fpm = new Fpm($server->folder, 20);
$median = static function (string $query, int $rounds, int $atOnce = 1) use ($fpm, $page): float {
    for ($times = []; $rounds--;) {
        $answers = array_map(static fn (): Closure => $fpm->send($page, $query), range(1, $atOnce));
        array_push($times, ...array_map(static fn (Closure $answer): float => (float) $answer(), $answers));
    }
    sort($times);
    return $times[intdiv(count($times), 2)];
};
TaskPool\Pool::connect($server->address)->map('usleep', array_fill(0, 80, 300000), 1);
printf("new Pool(1) and one task  %8.0f µs\n", $median('own', 5));
printf("connect() and one task    %8.0f µs\n", $median('', 300));
printf("each further task         %8.1f µs\n", $median('more', 9));
printf("four of 50 ms             %8.2f times serial\n", 2e5 / $median('four', 5));
printf("the same, 20 at once      %8.2f times serial\n", 2e5 / $median('four', 5, 20));
foreach (['warm-up', 'first window', 'second window'] as $name) {
    $median('local', intdiv((int) ($argv[1] ?? 100000), 20) + 1, 10);
    preg_match('/VmRSS:\s*(\d+)/', (string) file_get_contents("/proc/{$server->process->pid}/status"), $resident);
    printf("%-25s %8d KiB in the server\n", $name, $resident[1]);
}
$server->stop();
