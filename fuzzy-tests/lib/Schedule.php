<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/** Generates calls on one pool, each with what the model expects of it. Steps that would hang are left out. */
final class Schedule
{
    private const STEPS = [
        'submit' => 14, 'await' => 6, 'cancel' => 6, 'useChannel' => 10, 'useOwnChannel' => 2, 'select' => 2,
        'map' => 3, 'reload' => 1, 'broadcast' => 1, 'exchange' => 1, 'rally' => 1, 'pause' => 3, 'close' => 1,
        'cancelAtStart' => 2,
    ];
    private const CAPACITIES = [null, 0, 1, 3];
    private const FAILURES = [
        "throw new DomainException('planned')" => 'DomainException: planned',
        'exit(3)' => 'died',
        'fatal_error()' => 'died',
        'exhaust_memory()' => 'died',
    ];
    private const ENDLESS = [
        'spin()', 'sleep(1000)', '(new Channel())->recv(1000)', 'catch_all()',
        'array_map(fn () => [str_repeat("a", 99), spin()], [1])',
    ];

    private ModelPool $model;
    private ?ModelChannel $ownChannel = null;
    /** @var list<string> */
    private array $lines = [];
    /** Tasks that completed outside the ledger; null once a race decides their number. */
    private ?int $items = 0;
    private int $serial = 0;

    /** @return list<string> */
    public function generate(Choices $choices): array
    {
        $this->open($choices->part());
        foreach ($choices->parts(40) as $step) {
            $this->{$step->weighted(self::STEPS)}($step);
            $this->model->settle();
        }
        $this->end($choices->part());
        return $this->lines;
    }

    public static function export(mixed $value): string
    {
        return is_array($value)
            ? '[' . implode(', ', array_map(self::export(...), $value)) . ']'
            : ($value === null ? 'null' : var_export($value, true));
    }

    private function expect(string $expression, mixed $outcome): void
    {
        $this->lines[] = "check(outcome(fn () => $expression), " . self::export($outcome) . ');';
    }

    private function countItems(?int $items): void
    {
        $this->items = $items === null || $this->items === null ? null : $this->items + $items;
    }

    private function open(Choices $choices): void
    {
        $workers = $choices->pick([1, 2, 2, 3, 4]);
        $queueSize = $choices->pick([null, null, null, 0, 1, 3]);
        $this->model = new ModelPool($workers, $queueSize);
        $arguments = implode(', ', array_filter([
            $workers,
            $queueSize === null ? '' : "queueSize: $queueSize",
            $choices->oneIn(2) ? "bootstrap: fn () => \$GLOBALS['bootstrappedAt'] = hrtime(true)" : '',
            $choices->oneIn(6) ? "maxTasksPerWorker: {$choices->int(3, 9)}" : '',
            $choices->oneIn(6) ? 'teardown: fn () => busy(50)' : '',
        ]));
        $this->lines[] = "\$tasks = new Ledger(retry(fn () => new Pool($arguments)));";
    }

    private function submit(Choices $choices): void
    {
        if ($this->model->closed) {
            $this->expect('$tasks->submit(0, fn () => 0)', 'closed');
        } elseif (!$this->model->hasRoom()) {
            $this->expect("\$tasks->submit(0, fn () => 0, method: 'trySubmit')", false);
        } else {
            [$task, $body, $timeout] = $this->makeTask($choices, ++$this->serial);
            $this->model->tasks[$task->id] = $task;
            $this->lines[] = "\$tasks->submit($task->id, fn () => $body" . ($timeout ? ", timeout: $timeout);" : ');');
        }
    }

    /** @return array{ModelTask, string, ?float} With its code and its timeout. */
    private function makeTask(Choices $choices, int $id): array
    {
        $kinds = ['return' => 5, 'fail' => 2, 'endless' => 3, 'overrun' => 1, 'race' => 1, 'consumer' => 3];
        $kind = $choices->weighted($kinds + ['producer' => 2]);
        $ample = $choices->oneIn(5) ? 1000.0 : null;
        if ($kind === 'consumer' || $kind === 'producer') {
            $count = $choices->int(1, 4);
            $task = new ModelTask($id, $kind, [[$count]], $count);
            $task->channel = $this->makeChannel("\$channel$id", $choices);
            return [$task, substr($kind, 0, -1) . "(\$channel$id, $count)", $ample];
        }
        $work = $choices->pick(['null', 'null', 'busy(40)', 'busy(400)', 'usleep(200)']);
        $failure = $choices->pick(array_keys(self::FAILURES));
        $endless = $choices->pick(self::ENDLESS);
        $short = $choices->pick([0.0002, 0.001]);
        return match ($kind) {
            'return' => [new ModelTask($id, 'finite', [[$id, null]]), "[$id, $work]", $ample],
            'fail' => [new ModelTask($id, 'finite', [self::FAILURES[$failure]]), $failure, $ample],
            'endless' => [new ModelTask($id, 'endless'), $endless, $ample],
            'overrun' => [new ModelTask($id, 'finite', ['timed out']), $endless, $short],
            'race' => [new ModelTask($id, 'finite', [[$id, null], 'timed out']), "[$id, $work]", $short],
        };
    }

    private function makeChannel(string $variable, Choices $choices): ModelChannel
    {
        $capacity = $choices->pick(self::CAPACITIES);
        $this->lines[] = "$variable = new Channel($capacity);";
        return new ModelChannel($variable, $capacity);
    }

    /** Prefers the latest tasks, which are the likeliest to be on the move. */
    private function pickTask(Choices $choices, ?\Closure $filter = null): ?ModelTask
    {
        $tasks = array_reverse(array_filter($this->model->tasks, $filter));
        return $tasks ? $choices->pick($choices->oneIn(2) ? $tasks : [$tasks[0]]) : null;
    }

    private function await(Choices $choices): void
    {
        $task = $this->pickTask($choices);
        if ($task?->ended) {
            $this->awaitEnded($task);
        } elseif ($task) {
            $this->expect("\$tasks->futures[$task->id]->await({$choices->pick([0, 0.0005])})", 'still waiting');
        }
    }

    private function awaitEnded(ModelTask $task): void
    {
        $task->seen = true;
        $this->lines[] = "\$tasks->await($task->id, " . substr(self::export($task->outcomes), 1, -1) . ');';
    }

    private function cancel(Choices $choices): void
    {
        if ($task = $this->pickTask($choices)) {
            $call = "\$tasks->cancel($task->id)";
            $isRace = $task->ended && !$task->seen;
            $this->lines[] = $isRace ? "$call;" : "check($call, " . self::export(!$task->ended) . ');';
            $this->model->cancel($task);
        }
    }

    private function select(Choices $choices): void
    {
        $waitables = [];
        $ready = null;
        foreach ($choices->parts(4) as $part) {
            $task = $this->pickTask($part);
            $channel = $task?->role === 'producer' && $part->oneIn(2) ? $task->channel : null;
            $isReady = $channel ? $channel->values || $task->isBlocked() : $task?->ended;
            if ($task && !($isReady && $ready !== null)) {
                $ready = $isReady ? count($waitables) : $ready;
                $waitables[] = $channel->variable ?? "\$tasks->futures[$task->id]";
            }
        }
        if ($waitables) {
            $timeout = $ready === null ? ', 0.0005' : '';
            $this->expect('TaskPool\select([' . implode(', ', $waitables) . "]$timeout)", $ready ?? 'still waiting');
        }
    }

    /** The submitter's end of a task's channel. */
    private function useChannel(Choices $choices): void
    {
        $task = $this->pickTask($choices, static fn (ModelTask $task): bool => $task->channel !== null);
        if ($task?->role === 'producer') {
            if ($task->isBlocked() && !$task->channel->values) {
                $task->channel->values[] = $task->moved[] = count($task->moved);
            }
            $this->receive($task->channel, $choices);
        } elseif ($task && $choices->oneIn(6)) {
            $this->closeChannel($task->channel);
        } elseif ($task) {
            $this->send($task->channel, $choices, $task->isBlocked());
        }
    }

    private function useOwnChannel(Choices $choices): void
    {
        $channel = $this->ownChannel ??= $this->makeChannel('$own', $choices->part());
        foreach ($choices->parts(6) as $part) {
            match ($part->weighted(['send' => 6, 'receive' => 4, 'count' => 2, 'isClosed' => 1, 'close' => 1])) {
                'send' => $this->send($channel, $part, false),
                'receive' => $this->receive($channel, $part),
                'count' => $this->expect('count($own)', count($channel->values)),
                'isClosed' => $this->expect('$own->isClosed()', $channel->closed),
                'close' => $this->closeChannel($channel),
            };
        }
    }

    private function send(ModelChannel $channel, Choices $choices, bool $hasReceiver): void
    {
        $value = ++$this->serial;
        $succeeds = !$channel->closed && ($hasReceiver || $channel->hasRoom());
        $timeout = $choices->pick($succeeds || $channel->closed ? ['', ', 1000'] : [', 0', ', 0.0005']);
        $outcome = $succeeds ? null : ($channel->closed ? 'closed' : 'still waiting');
        $this->expect("retry(fn () => {$channel->variable}->send($value$timeout))", $outcome);
        if ($succeeds) {
            $channel->values[] = $value;
        }
    }

    private function receive(ModelChannel $channel, Choices $choices): void
    {
        $timeout = $choices->pick($channel->values || $channel->closed ? ['', '1000'] : ['0', '0.0005']);
        $outcome = array_shift($channel->values) ?? ($channel->closed ? 'closed' : 'still waiting');
        $this->expect("{$channel->variable}->recv($timeout)", $outcome);
    }

    private function closeChannel(ModelChannel $channel): void
    {
        $channel->closed = true;
        $this->lines[] = "{$channel->variable}->close();";
    }

    private function map(Choices $choices): void
    {
        if (!$this->model->freeWorkers()) {
            return;
        }
        $method = $choices->pick(['map', 'stream', 'settle']);
        $count = $choices->pick([1, 0, 3, 9, 70]);
        $source = $choices->oneIn(2) ? "items($count)" : "iterator_to_array(items($count))";
        $unordered = $method !== 'map' && $choices->oneIn(2) ? ', ordered: false' : '';
        $options = $unordered . $choices->pick(['', '', ', batchSize: 1', ', batchSize: 4']);
        $task = 'fn ($item) => $item * $item';
        $expected = "squares($count)";
        $fails = $count && $choices->oneIn(3);
        if ($fails) {
            $item = $choices->int(0, $count - 1);
            $failure = $choices->pick(array_keys(self::FAILURES));
            $task = "fn (\$item) => \$item === $item ? $failure : \$item * \$item";
            $expected = self::export(self::FAILURES[$failure]);
            $expected = $method === 'settle' ? "squares($count, ['k$item' => $expected])" : $expected;
        }
        $call = "\$tasks->pool->$method($task, $source$options)";
        if ($method === 'stream' && $count && !$fails && !$unordered && $choices->oneIn(3)) {
            $this->expect("(function (\$stream) { foreach (\$stream as \$first) return \$first; })($call)", 0);
            $this->countItems(null);
            return;
        }
        $this->lines[] = "check(outcome(fn () => collect($call$unordered)), $expected);";
        $this->countItems($fails ? null : $count);
    }

    private function reload(): void
    {
        if (!$this->model->closed) {
            $this->lines[] = '$tasks->reload();';
        }
    }

    private function broadcast(): void
    {
        if ($this->model->freeWorkers() === $this->model->workers) {
            $this->expect('$tasks->pool->broadcast(TaskPool\worker_id(...))', range(0, $this->model->workers - 1));
            $this->countItems($this->model->workers);
        }
    }

    private function exchange(Choices $choices): void
    {
        if ($free = $this->model->freeWorkers()) {
            $senders = $choices->int(1, $free);
            $receivers = $choices->int(0, $free - $senders);
            $capacity = self::export($choices->pick(self::CAPACITIES));
            $this->lines[] = "exchange(\$tasks->pool, $capacity, $senders, $receivers, {$choices->pick([1, 5, 20])});";
            $this->countItems($senders + $receivers);
        }
    }

    private function rally(Choices $choices): void
    {
        if ($this->model->freeWorkers()) {
            $count = $choices->pick([2, 20]);
            $this->lines[] = "rally(\$tasks->pool, $count, {$choices->pick([1, 30, 150])});";
            $this->countItems($count);
        }
    }

    private function cancelAtStart(Choices $choices): void
    {
        if ($free = $this->model->freeWorkers()) {
            $count = $choices->pick([1, 6]);
            $this->lines[] = "cancel_at_start(\$tasks->pool, $count, {$choices->pick([0, 20, 100])}, $free);";
            $this->countItems(null);
        }
    }

    private function pause(Choices $choices): void
    {
        $this->lines[] = $choices->pick(['busy(10);', 'busy(100);', 'usleep(100);', 'usleep(700);']);
    }

    private function close(Choices $choices): void
    {
        $way = $choices->pick(['drain', 'drain', 'cancel', 'cancel at rest', 'timeout']);
        $queued = $this->model->queued();
        if ($way === 'drain') {
            $this->unblock($choices);
        } else {
            $this->model->cancelAll(mayMove: $way !== 'cancel at rest');
        }
        $this->lines[] = match ($way) {
            'drain' => '$tasks->pool->close();',
            'cancel' => '$tasks->pool->cancel();',
            'cancel at rest' => "\$tasks->awaitPending($queued);\n\$tasks->pool->cancel();",
            'timeout' => "\$tasks->pool->close({$choices->pick([0, 0.001])});",
        };
        $this->model->closed = true;
        foreach ($this->model->tasks as $task) {
            $task->seen = true;
        }
    }

    /** Ends every task that would not end by itself. */
    private function unblock(Choices $choices): void
    {
        while ($task = current($this->model->unended())) {
            if ($task->role === 'consumer' && $choices->oneIn(2)) {
                $this->closeChannel($task->channel);
            } else {
                $this->lines[] = "check(\$tasks->cancel($task->id), true);";
                $this->model->cancel($task);
            }
            $this->model->settle();
        }
    }

    private function end(Choices $choices): void
    {
        $drops = !$this->model->closed && $choices->oneIn(5);
        if ($drops) {
            $this->unblock($choices);
            $this->lines[] = '$tasks->pool = null;';
        } elseif (!$this->model->closed) {
            $this->close($choices);
        }
        array_map($this->awaitEnded(...), $this->model->tasks);
        $never = array_keys(array_filter($this->model->tasks, static fn (ModelTask $task): bool => !$task->started));
        $inOrder = self::export($this->model->workers === 1);
        $this->lines[] = '$tasks->checkStarts(never: ' . self::export($never) . ", inOrder: $inOrder);";
        if (!$drops) {
            $this->lines[] = '$tasks->checkStats(items: ' . self::export($this->items) . ');';
        }
    }
}
