<?php

// A task makes the attempts that its options allow, on its inputs' results. If an input fails, it makes none.
// phpcs:disable PSR1.Classes.ClassDeclaration

final class TaskGraph
{
    /** @var list<TaskPool\Pool> */
    private array $pools;
    private array $nodes = [];

    /** Workers above $minWorkers end as soon as they can, so that tasks often arrive while one is ending. */
    public function __construct(int $workers, int $concurrency, ?int $minWorkers)
    {
        $this->pools = [
            new TaskPool\Pool($workers, concurrency: $concurrency, minWorkers: $minWorkers, idleTimeout: 0),
            new TaskPool\Pool(1, concurrency: $concurrency, minWorkers: $minWorkers, idleTimeout: 0),
        ];
    }

    /** $fates has one for each attempt. Later attempts return, unless the first timed out: then all do. */
    public function add(
        int $pool,
        array $inputs,
        array $fates,
        int $retries,
        bool $retriesAll,
        float $backoff,
        int $priority,
    ): void {
        $number = count($this->nodes);
        $attempts = new TaskPool\Channel();
        $timesOut = $fates === ['time out'];
        $fates = array_pad($fates, $retries + 1, $timesOut ? 'time out' : 'return');
        $task = new TaskPool\Task(
            static function (array ...$results) use ($number, $attempts, $fates) {
                $attempts->send(true);
                return match ($fates[count($attempts) - 1]) {
                    'return' => [crc32(json_encode([$number, $results]))],
                    'throw' => throw new DomainException("$number, attempt " . count($attempts)),
                    'exit' => exit(1),
                    'time out' => sleep(1000),
                };
            },
            timeout: $timesOut ? 0.002 : null,
            retries: $retries,
            retryOn: [$retriesAll ? Throwable::class : TaskPool\WorkerError::class],
            backoff: $backoff,
            priority: $priority,
        );
        for ($last = 0; $last < $retries && ($retriesAll ? $fates[$last] !== 'return' : $fates[$last] === 'exit');) {
            $last++;
        }
        $arguments = array_map(fn (int $input) => $this->nodes[$input]->future, $inputs);
        $this->nodes[] = (object) [
            'future' => $this->pools[$pool]->submit($task, ...$arguments),
            'inputs' => $inputs,
            'attempts' => $attempts,
            'retries' => $last,
            'fate' => $fates[$last],
            'neverEnds' => $last && $backoff > 1,
            'isCancelled' => false,
        ];
    }

    public function cancel(int $number, int $after): void
    {
        usleep($after);
        $node = $this->nodes[$number];
        $node->isCancelled = $node->future->cancel() || $node->isCancelled;
    }

    public function read(int $number): void
    {
        outcome(fn () => $this->nodes[$number]->future->await(0.003));
    }

    public function reload(): void
    {
        $this->pools[0]->reload();
    }

    public function end(string $method): void
    {
        foreach ($this->nodes as $number => $node) {
            $node->neverEnds && $this->cancel($number, 0);
        }
        [$ended, $retries] = [0, 0];
        foreach ($this->pools as $pool) {
            $pool->$method();
            $stats = $pool->stats();
            check([$stats->pending, $stats->running], [0, 0]);
            $ended += $stats->completed + $stats->failed + $stats->cancelled;
            $retries += $stats->retries;
        }
        check($ended, count($this->nodes));
        [$outcomes, $least, $most] = [[], 0, 0];
        foreach ($this->nodes as $number => $node) {
            $outcomes[] = $outcome = outcome($node->future->await(...));
            $results = array_map(fn (int $input) => $outcomes[$input], $node->inputs);
            $failures = array_filter($results, is_string(...));
            $allowed = $failures ?: [match ($node->fate) {
                'return' => [crc32(json_encode([$number, $results]))],
                'throw' => "DomainException: $number, attempt " . ($node->retries + 1),
                'exit' => 'died',
                'time out' => 'timed out',
            }];
            $allowed = $node->isCancelled ? ['cancelled'] : $allowed;
            check($outcome, ...$allowed, ...$method === 'cancel' ? ['cancelled'] : []);
            // A stop can come before an attempt has counted itself.
            $isExact = $outcome !== 'cancelled' && $outcome !== 'timed out';
            $attempts = range($isExact ? $node->retries + 1 : 0, $node->retries + 1);
            check(count($node->attempts), ...$failures ? [0] : $attempts);
            $least += $failures || $outcome === 'cancelled' ? 0 : $node->retries;
            $most += $failures ? 0 : $node->retries;
        }
        check($retries, ...range($least, $most));
    }
}
