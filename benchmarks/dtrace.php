<?php

/** Usage: dtrace.php [MEGABYTES]. Converts generated DTrace output, beside a plain read of the same file. */

declare(strict_types=1);

const DISTINCT_STACKS = 20000;
const ROUNDS = 5;

mt_srand(1);
$frames = array_map(
    fn (int $i): string => sprintf("%14smodule%d`space::function_%d+0x%x\n", '', $i % 20, $i, mt_rand(1, 4095)),
    range(0, 4999),
);
$snapshot = "CPU     ID                    FUNCTION:NAME\n  0  64091                        :tick-1s\n";
for ($stack = 0; $stack < DISTINCT_STACKS; $stack++) {
    $lines = array_map(fn (): string => $frames[array_rand($frames)], range(1, mt_rand(5, 35)));
    $snapshot .= "\n" . implode('', $lines) . sprintf("%17d\n", mt_rand(1, 999));
}
$file = tmpfile();
while (ftell($file) < (int) ($argv[1] ?? 1000) * 1e6) {
    fwrite($file, $snapshot);
}
[$path, $megabytes] = [stream_get_meta_data($file)['uri'], ftell($file) / 1e6];

$ways = [
    'plain read' => function () use ($path): void {
        $stream = fopen($path, 'rb');
        stream_set_read_buffer($stream, 0);
        while (!feof($stream)) {
            fread($stream, 65536);
        }
    },
    'to pprof' => fn (): string => TaskPool\Profile::fromDtrace($path)->toPprof(),
];
$seconds = [];
for ($round = 0; $round < ROUNDS; $round++) {
    foreach ($ways as $name => $way) {
        $start = hrtime(true);
        $way();
        $seconds[$name][] = (hrtime(true) - $start) / 1e9;
    }
}

printf("%.0f MB, %d distinct stacks, medians of %d\n", $megabytes, DISTINCT_STACKS, ROUNDS);
foreach ($seconds as $name => $times) {
    sort($times);
    $median = $times[intdiv(ROUNDS, 2)];
    $baseline ??= $median;
    printf("%-12s %6.0f MB/s  %5.1f times the read\n", $name, $megabytes / $median, $median / $baseline);
}
printf("%-12s %6.1f MB at most\n", 'memory', TaskPool\memory()['profiler']->max / 1e6);
