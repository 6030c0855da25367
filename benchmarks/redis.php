<?php

/**
 * Usage: redis.php [latency|pipelined|map|scaling]... A pool through a Redis on this machine, each figure beside its
 * baseline. TEST_PHP_EXTRA_ARGS has the options that load the extension, unless php.ini does. `pipelined` runs Symfony
 * Messenger with the `php` on the PATH; see lib/messenger.php.
 */

declare(strict_types=1);

use TaskPool\Pool;

use function TaskPool\await_all;

require __DIR__ . '/../tests/redis/redis.inc';

/**
 * Runs the contenders by turns, and returns the median of the seconds that each took or returned.
 * @param list<Closure> $contenders
 * @return list<float>
 */
$race = static function (int $rounds, Closure ...$contenders): array {
    for ($times = [], $round = 0; $round <= $rounds; $round++) {
        foreach ($contenders as $index => $contender) {
            $start = hrtime(true);
            $result = $contender();
            $times[$index][$round] = is_float($result) ? $result : (hrtime(true) - $start) / 1e9;
        }
    }
    return array_map(static function (array $all) use ($rounds): float {
        $warm = array_slice($all, 1);
        sort($warm);
        return $warm[intdiv($rounds, 2)];
    }, $times);
};
$repeat = static fn (int $count, Closure $action): Closure => static function () use ($count, $action): array {
    for ($results = []; $count--;) {
        $results[] = $action();
    }
    return $results;
};
$nothing = static fn () => null;
/** Prints the CPU time that Redis spends on each of the tasks that $action runs. */
$cost = static function (Queue $queue, int $tasks, Closure $action): void {
    $read = static function () use ($queue): float {
        preg_match_all('/^used_cpu_(?:sys|user):([\d.]+)/m', $queue->call('INFO', 'cpu'), $found);
        return array_sum($found[1]);
    };
    $before = $read();
    $action();
    printf("  Redis's CPU time for each task: %.0f µs\n", ($read() - $before) * 1e6 / $tasks);
};

$benchmarks['latency'] = static function (Queue $queue) use ($race, $repeat, $nothing, $cost): void {
    $server = $queue->serve();
    $pool = $queue->connect();
    $socket = stream_socket_client("tcp://127.0.0.1:$queue->port");
    [$ping, $task] = $race(
        9,
        $repeat(1000, static fn () => fwrite($socket, "PING\r\n") && fgets($socket)),
        $repeat(1000, static fn () => $pool->submit($nothing)->await()),
    );
    printf("Submit and await: %d µs; a PING: %d µs; %.1f PINGs (target: 8)\n", $task * 1e3, $ping * 1e3, $task / $ping);
    $cost($queue, 5000, $repeat(5000, static fn () => $pool->submit($nothing)->await()));
    echo "The same with 1 MB each way:\n";
    $cost($queue, 100, $repeat(100, static fn () => $pool->submit('strval', random_bytes(1_000_000))->await() === ''));
};

$benchmarks['pipelined'] = static function (Queue $queue) use ($race, $repeat, $nothing, $cost): void {
    [$tasks, $jobs] = [50_000, 5000];
    $server = $queue->serve(2);
    $pool = $queue->connect();
    $burst = static fn (): array => await_all($repeat($tasks, static fn () => $pool->submit($nothing))());
    $messenger = static fn (string $role): Child
        => new Child(['php', __DIR__ . '/lib/messenger.php', $role, (string) $queue->port, (string) $jobs]);
    [$ours, $theirs] = $race(
        3,
        $burst,
        static function () use ($messenger, $queue): float {
            $consumers = [$messenger('consume'), $messenger('consume')];
            foreach ($consumers as $consumer) {
                $consumer->line() === 'ready' || throw new RuntimeException('Install php-symfony-redis-messenger');
            }
            $start = (int) $messenger('send')->finish();
            wait_until(static fn (): bool => $queue->call('XLEN', 'messages') === 0);
            return (hrtime(true) - $start) / 1e9;
        },
    );
    [$ours, $theirs] = [$tasks / $ours, $jobs / $theirs];
    printf("Pipelined: %d a second; Messenger: %d; %.1f times (target: 10)\n", $ours, $theirs, $ours / $theirs);
    $cost($queue, $tasks, $burst);
};

$benchmarks['map'] = static function (Queue $queue) use ($race, $repeat): void {
    $work = static function (int $steps): int {
        for ($sum = 0; $steps--;) {
            $sum += $steps * $steps % 7;
        }
        return $sum;
    };
    [$calibration] = $race(5, $repeat(1000, static fn (): int => $work(1000)));
    $items = array_fill(0, 50_000, (int) (1000 * 0.01 / $calibration));
    $server = $queue->serve(2);
    [$remote, $local] = [$queue->connect(), new Pool(2)];
    [$ours, $base] = $race(7, static fn () => $remote->map($work, $items), static fn () => $local->map($work, $items));
    printf("map(): %d ms; a local pool: %d ms; %.2f times (target: 1.3)\n", $ours * 1e3, $base * 1e3, $ours / $base);
};

$benchmarks['scaling'] = static function (Queue $queue) use ($race): void {
    $servers = [];
    foreach ([1, 2, 4, 8] as $count) {
        while (count($servers) < $count) {
            $servers[] = $queue->serve(2);
        }
        $pool = $queue->connect();
        [$time] = $race(3, static fn (): array => $pool->map('usleep', array_fill(0, 100 * $count, 10_000), 1));
        $one ??= $time;
        [$rate, $share] = [100 * $count / $time, 100 * $one / $time];
        printf("Sleeping on %d: %d tasks a second; %d%% of linear (target: 90)\n", $count, $rate, $share);
    }
};

foreach (array_slice($argv, 1) ?: array_keys($benchmarks) as $name) {
    ($benchmarks[$name] ?? throw new InvalidArgumentException("There is no benchmark '$name'"))(new Queue());
}
