<?php

/**
 * Usage: laravel.php APPLICATION. Compares Laravel's Concurrency drivers, in an application that has taskpool/bridges.
 * The `process` driver starts the same PHP with its php.ini, which must have what Laravel needs.
 */

declare(strict_types=1);

use Illuminate\Contracts\Console\Kernel;
use Illuminate\Support\Facades\Concurrency;

$folder = $argv[1] ?? exit("Usage: laravel.php APPLICATION\n");
require "$folder/vendor/autoload.php";
(require "$folder/bootstrap/app.php")->make(Kernel::class)->bootstrap();

/** The median time of run() with four such tasks, in milliseconds. */
function time_of(string $driver, Closure $task, int $rounds): float
{
    for ($times = []; count($times) < $rounds;) {
        $start = hrtime(true);
        Concurrency::driver($driver)->run([$task, $task, $task, $task]);
        $times[] = (hrtime(true) - $start) / 1e6;
    }
    sort($times);
    return $times[intdiv($rounds, 2)];
}

function compare(string $name, Closure $task, int $rounds): void
{
    [$ours, $theirs] = [time_of('taskpool', $task, $rounds), time_of('process', $task, 5)];
    printf("%-28s %7.2f ms; process %4.0f ms; %6.1f times as fast\n", $name, $ours, $theirs, $theirs / $ours);
}

$nothing = static fn (): null => null;
$sleep = static fn (): null => usleep(50_000);
$query = static fn (): mixed => App\Models\User::first();

echo 'Laravel ', app()->version(), ', PHP ', PHP_VERSION, ', ', app(TaskPool\Pool::class)->stats()->backend->name, "\n";
compare('Four empty tasks, first call', $nothing, 1);
time_of('taskpool', $sleep, 20);
compare('Four empty tasks', $nothing, 501);
compare('Four Eloquent queries', $query, 201);
compare('Four tasks of 50 ms', $sleep, 11);
