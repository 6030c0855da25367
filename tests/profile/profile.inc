<?php

use TaskPool\Clock;
use TaskPool\Pool;
use TaskPool\Profile;
use TaskPool\Profiler;

function spin(int $rounds): int
{
    for ($sum = $i = 0; $i < $rounds; $i++) {
        $sum = ($sum * 31 + $i) & 0xffff;
    }
    return $sum;
}

/** How many rounds of spin() take about so long here, so that slow builds get as many samples as fast ones. */
function rounds_for(float $seconds): int
{
    for ($rounds = 10000;; $rounds *= 2) {
        $start = cpu_seconds();
        spin($rounds);
        if (($spent = cpu_seconds() - $start) > 0.02) {
            return (int) ($rounds * $seconds / $spent);
        }
    }
}

function cpu_seconds(): float
{
    $usage = getrusage();
    return $usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']
        + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e6;
}

function heavy(int $rounds): void
{
    spin(3 * $rounds);
}

function light(int $rounds): void
{
    spin($rounds);
}

/** In turns, so that a change in the machine's speed falls on both. */
function burn_three_to_one(int $rounds): void
{
    for ($turn = 0; $turn < 20; $turn++) {
        heavy(intdiv($rounds, 80));
        light(intdiv($rounds, 80));
    }
}

function profile_of(callable|TaskPool\Task $task, array $arguments = [], Clock $clock = Clock::Cpu): Profile
{
    $pool = new Pool(1);
    $profiler = Profiler::start($pool, 0.001, $clock);
    $pool->submit($task, ...$arguments)->await();
    return $profiler->stop();
}

/** The samples whose folded stack matches. */
function samples(Profile $profile, string $pattern = '//'): int
{
    preg_match_all('/^(.*) (\d+)$/m', $profile->toFolded(), $lines, PREG_SET_ORDER);
    return array_sum(array_map(fn ($line) => preg_match($pattern, $line[1]) ? (int) $line[2] : 0, $lines));
}

function expect_between(string $what, float $value, float $least, float $most): void
{
    echo "$what: ", $value >= $least && $value <= $most ? 'ok' : "$value is not from $least to $most", "\n";
}

function expect_share(Profile $profile, string $pattern, float $least, float $most): void
{
    expect_between($pattern, 100 * samples($profile, $pattern) / max(samples($profile), 1), $least, $most);
}

function stream_of(string $text)
{
    $stream = fopen('php://memory', 'w+');
    fwrite($stream, $text);
    rewind($stream);
    return $stream;
}

function go_pprof(Profile $profile, string $options): string
{
    $file = tmpfile();
    fwrite($file, $profile->toPprof());
    return shell_exec("go tool pprof $options " . escapeshellarg(stream_get_meta_data($file)['uri']) . ' 2>&1');
}
