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

$benchmarks['latency'] = static function (Queue $queue) use ($race, $repeat, $nothing): void {
    $server = $queue->serve();
    $pool = $queue->connect();
    $socket = stream_socket_client("tcp://127.0.0.1:$queue->port");
    [$ping, $task] = $race(
        9,
        $repeat(1000, static fn () => fwrite($socket, "PING\r\n") && fgets($socket)),
        $repeat(1000, static fn () => $pool->submit($nothing)->await()),
    );
    printf("Submit and await: %.0f µs; a PING: %.1f µs; %.1f PINGs (target: 8)\n", $task * 1e3, $ping * 1e3, $task / $ping);
};

$benchmarks['pipelined'] = static function (Queue $queue) use ($race, $repeat, $nothing): void {
    [$tasks, $jobs] = [50_000, 5000];
    $server = $queue->serve(2);
    $pool = $queue->connect();
    $messenger = static fn (string $role): Child
        => new Child(['php', __DIR__ . '/lib/messenger.php', $role, (string) $queue->port, (string) $jobs]);
    [$ours, $theirs] = $race(
        3,
        static fn (): array => await_all($repeat($tasks, static fn () => $pool->submit($nothing))()),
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
    printf("map(): %.0f ms; a local pool: %.0f ms; %.2f times (target: 1.3)\n", $ours * 1e3, $base * 1e3, $ours / $base);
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
        printf("Sleeping on %d: %d tasks a second; %d%% of linear (target: 90)\n", $count, 100 * $count / $time, 100 * $one / $time);
    }
};

foreach (array_slice($argv, 1) ?: array_keys($benchmarks) as $name) {
    ($benchmarks[$name] ?? throw new InvalidArgumentException("There is no benchmark '$name'"))(new Queue());
}
