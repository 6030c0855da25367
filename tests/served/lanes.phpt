--TEST--
An inline pool and one with a concurrency can be served, and tasks that overlap keep their own settings and sources
--FILE--
<?php

use TaskPool\{Pool, Task};

require __DIR__ . '/served.inc';

final class Late
{
    public int $x = 7;
}

function settings()
{
    return [ini_get('precision'), date_default_timezone_get(), getcwd(), error_reporting()];
}

foreach (['1, concurrency: 3', '3, backend: TaskPool\Backend::Inline'] as $options) {
    $server = new Server($options);
    $folder = $server->folder;
    $pool = Pool::connect($server->address);
    $clean = $pool->submit(settings(...))->await();
    $changer = $pool->submit(function (string $class) use ($folder) {
        ini_set('precision', '3');
        date_default_timezone_set('Asia/Tokyo');
        chdir('/');
        error_reporting(1);
        touch("$folder/changed");
        for (; !file_exists("$folder/go"); usleep(1000));
        return [...settings(), (new $class())->x];
    }, 'Late');
    wait_for_file("$folder/changed");
    $other = Pool::connect($server->address);
    var_dump($other->submit(settings(...))->await() === $clean);
    $other->submit('touch', "$folder/go");
    echo implode(' ', $changer->await()), "\n";
    var_dump($other->submit(settings(...))->await() === $clean);

    echo array_sum($pool->map(fn ($number) => usleep(100) ?? $number, range(1, 100))), "\n";
    show_thrown($pool->submit(new Task(fn () => sleep(60), timeout: 0.01, label: 'slow'))->await(...));
    $pool->submit('sleep', 60);
    $pool->close(0.01);
    $last = $other->submit('usleep', 20000);
    echo $server->stop(), ' ', json_encode($last->await()), "\n";
}
?>
--EXPECT--
bool(true)
3 Asia/Tokyo / 1 7
bool(true)
5050
TaskPool\TaskTimeoutException: The task ran past its timeout and was stopped [task: slow, timeout: 0.01 s]
status 0 null
bool(true)
3 Asia/Tokyo / 1 7
bool(true)
5050
TaskPool\TaskTimeoutException: The task ran past its timeout and was stopped [task: slow, timeout: 0.01 s]
status 0 null
