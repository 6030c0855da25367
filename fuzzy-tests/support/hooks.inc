<?php

// A task sees its own tenant, and nothing that a failed or stopped one left behind. A flow gives the serial result.
// phpcs:disable PSR1.Classes.ClassDeclaration

final class TenantPool
{
    private const OUTCOMES = [
        'throw' => 'DomainException: planned', 'exit' => 'died', 'time out' => 'timed out', 'block' => 'cancelled',
    ];

    public string $tenant = 'a';
    private TaskPool\Pool $pool;
    private TaskPool\Local $connection;
    /** A bootstrap reads its release from the length of the first, and fails unless the second is empty. */
    private TaskPool\Channel $releases;
    private TaskPool\Channel $faults;
    private TaskPool\Channel $starts;
    /** Each is a future, its fate and its expected outcome. */
    private array $futures = [];

    public function __construct(private int $workers, ?int $maxTasks)
    {
        [$this->releases, $this->faults, $this->starts] = [$releases, $faults, $starts]
            = [new TaskPool\Channel(), new TaskPool\Channel(), new TaskPool\Channel()];
        $this->connection = $connection = new TaskPool\Local(static fn () => (object) ['isBusy' => false]);
        $this->pool = new TaskPool\Pool(
            $workers,
            bootstrap: static fn () => count($faults)
                ? throw new DomainException('bad release')
                : $starts->send(TaskPool\worker_id() . ':' . count($releases)),
            maxTasksPerWorker: $maxTasks,
            context: fn () => (object) ['tenant' => $this->tenant, 'uses' => 0],
            around: static function (Closure $task, object $context) use ($connection) {
                $isClean = !isset($GLOBALS['tenant']) && !$connection->get()->isBusy && !$context->uses++;
                try {
                    $GLOBALS['tenant'] = $context->tenant;
                    return $isClean ? $task() : 'something was left behind';
                } finally {
                    unset($GLOBALS['tenant']);
                    $connection->get()->isBusy && $connection->reset();
                }
            },
        );
    }

    public function submit(int $count, string $fate, int $microseconds): void
    {
        $task = new TaskPool\Task($this->task($fate, 0, $microseconds), timeout: $fate === 'time out' ? 0.002 : null);
        // Each death costs a new worker.
        for ($count = $fate === 'exit' ? 1 : $count; $count--;) {
            $this->futures[] = [$this->pool->submit($task, 0), $fate, self::OUTCOMES[$fate] ?? "$this->tenant:0 "];
        }
    }

    public function cancel(int $every, int $after): void
    {
        usleep($after);
        foreach ($this->futures as $index => [$future]) {
            if ($index % $every === 0 && $future->cancel()) {
                $this->futures[$index][2] = 'cancelled';
            }
        }
    }

    /** The item with the key $at is the slow one, and has the fate. */
    public function flow(
        string $method,
        int $count,
        bool $isLazy,
        ?int $batchSize,
        string $fate,
        int $at,
        int $microseconds,
    ): void {
        $this->unblock();
        $numbers = $count ? range(0, $count - 1) : [];
        $items = $isLazy ? (static fn () => yield from $numbers)() : $numbers;
        $reports = [];
        $progress = static function (int $done, ?int $total) use (&$reports, $fate) {
            $reports[] = [$done, $total];
            $fate === 'block' && throw new DomainException('enough');
        };
        $task = $this->task($fate, $at, $microseconds);
        $options = ['items' => $items, 'batchSize' => $batchSize, 'progress' => $progress];
        $actual = outcome(fn () => match ($method) {
            'reduce' => $this->pool->reduce($task, static fn ($a, $b) => $a . $b, ...$options, initial: '>'),
            'map' => '>' . implode($this->pool->map($task, ...$options)),
            'stream' => '>' . implode(iterator_to_array($this->pool->stream($task, ...$options))),
            'settle' => self::join($this->pool->settle($task, ...$options)),
        });
        $results = array_map(fn ($number) => "$this->tenant:$number ", $numbers);
        $isFinished = $fate === 'return' || ($method === 'settle' && $fate !== 'block');
        $failure = $fate === 'block' ? 'DomainException: enough' : self::OUTCOMES[$fate] ?? null;
        $results = array_replace($results, array_filter([$at => $failure]));
        check($actual, $isFinished ? '>' . implode($results) : $failure);
        $sorted = $reports;
        sort($sorted);
        check($reports, $sorted);
        $isFinished
            ? check(end($reports), [$count, $isLazy ? null : $count])
            : check(array_filter($reports, static fn ($report) => $report[0] >= $count), []);
    }

    public function broadcast(): void
    {
        $this->unblock();
        $results = $this->pool->broadcast($this->task('return', 0, 0), 1);
        check($results, array_fill(0, $this->workers, "$this->tenant:1 "));
    }

    public function reload(bool $fails): void
    {
        $this->unblock();
        if ($fails) {
            // A bootstrap that fails while tasks are queued would rightly fail them, or warn.
            $this->awaitAll();
            $this->pool->reload(wait: true);
            $this->faults->send(true);
            $failure = outcome(fn () => $this->pool->reload(wait: true));
            check(preg_match('/WorkerError: .*bad release/', "$failure") ? 'failed' : $failure, 'failed');
            $this->faults->recv();
        }
        $this->releases->send(true);
        $this->pool->reload(wait: true);
        for ($starts = []; count($this->starts);) {
            $starts[] = $this->starts->recv();
        }
        $wanted = array_map(fn ($worker) => "$worker:" . count($this->releases), range(0, $this->workers - 1));
        check(array_diff($wanted, $starts), []);
    }

    public function close(): void
    {
        $this->unblock();
        $this->pool->close();
        $this->awaitAll();
        $stats = $this->pool->stats();
        check([$stats->pending, $stats->running], [0, 0]);
    }

    /** It leaves the connection busy unless it returns. */
    private function task(string $fate, int $at, int $microseconds): Closure
    {
        $connection = $this->connection;
        return static function (int $number) use ($connection, $fate, $at, $microseconds) {
            $connection->get()->isBusy = true;
            if ($number === $at) {
                busy($microseconds);
                match ($fate) {
                    'return' => null,
                    'throw' => throw new DomainException('planned'),
                    'exit' => exit(1),
                    'block', 'time out' => sleep(1000),
                };
            }
            $connection->get()->isBusy = false;
            return "{$GLOBALS['tenant']}:$number ";
        };
    }

    private static function join(Iterator $futures): string
    {
        $text = '>';
        foreach ($futures as $future) {
            $text .= outcome($future->await(...));
        }
        return $text;
    }

    private function unblock(): void
    {
        foreach ($this->futures as [$future, $fate]) {
            $fate === 'block' && $future->cancel();
        }
    }

    private function awaitAll(): void
    {
        foreach ($this->futures as [$future, , $expected]) {
            check(outcome($future->await(...)), $expected);
        }
        $this->futures = [];
    }
}
