<?php

/**
 * Usage: chaos.php NAMESPACE [SEED]. `scripts/lib/test-redis chaos` runs this in a network namespace that has a link to
 * each of NAMESPACE-1 to NAMESPACE-3. It runs 100,000 tasks on a server in each of those, while it kills servers, cuts
 * a link and restarts Redis. Every task must end once, and only one with retries may run twice.
 */

declare(strict_types=1);

use TaskPool\{ConnectionException, Future, Task, WorkerError};

require __DIR__ . '/redis.inc';

const TASKS = 100_000;
const IN_FLIGHT = 500;
const LEASE = 2;

mt_srand($seed = (int) ($argv[2] ?? random_int(1, 999_999)));
$queue = new Queue('&lease=' . LEASE, ['--bind', '0.0.0.0', '--protected-mode', 'no']);
$serve = static fn (int $host): Child => $queue->command(
    ['serve', '--workers', '2', str_replace('127.0.0.1', "10.77.$host.1", $queue->address)],
    ['TASKPOOL_SECRET' => SECRET],
    "ip netns exec $argv[1]-$host",
);
$all = static fn () => wait_until(static fn (): bool => count($queue->status()['servers']) === 3);
$servers = array_map($serve, [1 => 1, 2, 3]);
$all();

$kill = static function () use (&$servers, $serve): void {
    $host = mt_rand(1, 3);
    $servers[$host]->signal(9);
    $servers[$host] = $serve($host);
};
$cut = static function (): void {
    $link = 'link' . mt_rand(1, 3);
    exec("ip link set $link down");
    sleep(2 * LEASE);
    exec("ip link set $link up");
};
$restart = static function () use ($queue): void {
    // The snapshot brings back tasks that have run since.
    $queue->call('SAVE');
    usleep(10_000);
    $queue->start();
};
$faults = [...array_fill(0, 10, $kill), $cut, $restart];
shuffle($faults);
$faults = array_combine(array_map(static fn (int $i): int => 7500 * $i + mt_rand(0, 5000), range(1, 12)), $faults);

$work = static function (int $number, string $file): int {
    file_put_contents($file, "$number\n", FILE_APPEND);
    usleep(200);
    return $number;
};
$tasks = [new Task($work), new Task($work, retries: 5)];
$ends = $outcomes = array_fill(0, TASKS, 0);
$ended = 0;
$pool = $queue->connect();
for ($number = 0; $ended < TASKS; $pool->dispatch()) {
    if ($number === TASKS || $number - $ended >= IN_FLIGHT) {
        $streams = [$pool->completionStream()];
        stream_select($streams, $none, $none, 30) || throw new RuntimeException("Seed $seed hangs after $ended tasks");
        continue;
    }
    $pool->submit($tasks[$number % 2], $number, "$queue->folder/runs")->onDone(
        static function (Future $future) use ($number, &$ends, &$outcomes, &$ended): void {
            $ended += ++$ends[$number] === 1 ? 1 : 0;
            try {
                $outcomes[$number] = $future->await() === $number ? 'returned' : 'wrong';
            } catch (WorkerError | ConnectionException $error) {
                $outcomes[$number] = $error::class;
            }
        },
    );
    ($faults[$number++] ?? 'time')();
}
$all();

$runs = array_count_values(file("$queue->folder/runs", FILE_IGNORE_NEW_LINES));
$wrong = static fn (Closure $isWrong): int => count(array_filter(range(0, TASKS - 1), $isWrong));
$faultsFound = [
    'not ended once' => $wrong(static fn (int $i): bool => $ends[$i] !== 1),
    'wrong results' => $wrong(static fn (int $i): bool => $outcomes[$i] === 'wrong'),
    'returned without a run' => $wrong(static fn (int $i): bool => $outcomes[$i] === 'returned' && !isset($runs[$i])),
    'run twice without retries' => $wrong(static fn (int $i): bool => $i % 2 === 0 && ($runs[$i] ?? 0) > 1),
    'not retried' => $wrong(static fn (int $i): bool => $i % 2 === 1 && $outcomes[$i] === WorkerError::class),
];
$counts = array_count_values($outcomes) + ['retried' => $pool->stats()->retries];
echo exec(redis_program() . ' --version'), ", seed $seed\n";
foreach ($counts + $faultsFound as $name => $count) {
    printf("%8d %s\n", $count, $name);
}
// A run in which the faults hit nothing proves nothing.
exit(array_sum($faultsFound) || !$counts['retried'] || !isset($counts[ConnectionException::class]) ? 1 : 0);
