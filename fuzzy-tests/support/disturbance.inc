<?php

// Every task must end, and begin at most once. Only one that was running in a killed process may fail.
// phpcs:disable PSR1.Classes.ClassDeclaration

final class DisturbedPool
{
    private TaskPool\Pool $pool;
    private TaskPool\Channel $starts;
    private TaskPool\Channel $begun;
    /** By worker: its process, and how many more of its tasks may fail. */
    private array $pids = [];
    private array $mayFail;
    /** By process id. */
    private array $killed = [];
    /** By task: its future and the size of its result, and the process that began it. */
    private array $futures = [];
    private array $begunIn = [];
    private int $submitted = 0;

    public function __construct(private int $workers)
    {
        [$this->starts, $this->begun] = [$starts = new TaskPool\Channel(), new TaskPool\Channel()];
        $this->mayFail = array_fill(0, $workers, 0);
        // The sleep lets some kills land before the worker is ready.
        $bootstrap = static fn () => $starts->send([TaskPool\worker_id(), getmypid()]) ?? usleep(2000);
        $this->pool = new TaskPool\Pool($workers, bootstrap: $bootstrap, backend: TaskPool\Backend::Processes);
    }

    public function submit(int $count, int $microseconds, int $bytes): void
    {
        $task = static function (TaskPool\Channel $begun, int $id, string $payload) use ($microseconds) {
            $begun->send([$id, getmypid()]);
            $microseconds && usleep($microseconds);
            return [$id, $payload];
        };
        for ($payload = str_repeat('x', $bytes); $count--;) {
            $id = $this->submitted++;
            $this->futures[$id] = [$this->pool->submit($task, $this->begun, $id, $payload), $bytes];
        }
    }

    public function reload(): void
    {
        $this->pool->reload();
    }

    public function kill(int $worker, bool $isIdle = false): void
    {
        $this->signal($worker, 'KILL');
        $this->killed[$this->pids[$worker]] = true;
        $this->mayFail[$worker] += $isIdle ? 0 : 1;
        unset($this->pids[$worker]);
    }

    public function freeze(int $worker): void
    {
        $this->signal($worker, 'STOP');
        while (!preg_match('/^State:\s+T/m', file_get_contents("/proc/{$this->pids[$worker]}/status"))) {
            usleep(100);
        }
    }

    public function thaw(int $worker): void
    {
        $this->signal($worker, 'CONT');
    }

    /** Lets it run only for moments, as an overloaded machine does. */
    public function stutter(int $worker): void
    {
        for ($round = 0; $round < 15; $round++) {
            $this->signal($worker, 'STOP');
            usleep(1000);
            $this->thaw($worker);
            usleep(20);
        }
    }

    /** Meanwhile no process can be started. */
    public function withoutDescriptors(Closure $action): void
    {
        ['soft openfiles' => $soft, 'hard openfiles' => $hard] = posix_getrlimit();
        posix_setrlimit(POSIX_RLIMIT_NOFILE, 3, $hard);
        try {
            $action();
        } finally {
            posix_setrlimit(POSIX_RLIMIT_NOFILE, $soft, $hard);
        }
    }

    public function timeOutWhileFrozen(): void
    {
        array_map($this->freeze(...), range(0, $this->workers - 1));
        check(outcome($this->pool->submit(new TaskPool\Task('sleep', timeout: 0.001), 1000)->await(...)), 'timed out');
        array_map(fn ($worker) => $this->kill($worker, isIdle: true), range(0, $this->workers - 1));
    }

    /** Returns once every worker is ready and idle. */
    public function recover(): void
    {
        $this->awaitAll();
        while (!is_array($pids = outcome(fn () => $this->pool->broadcast('getmypid')))) {
            // A dying worker can still begin its part, and a starved one may be waiting for its next try.
            check(preg_match('/SIGKILL|could not be started/', $pids) ? 'not yet' : $pids, 'not yet');
            usleep(1000);
        }
        $this->pids = $pids;
        $this->mayFail = array_fill(0, $this->workers, 0);
    }

    public function awaitAll(): void
    {
        $outcomes = array_map(fn ($entry) => outcome($entry[0]->await(...)), $this->futures);
        while (count($this->begun)) {
            [$id, $pid] = $this->begun->recv();
            check(["task $id began before" => isset($this->begunIn[$id])], ["task $id began before" => false]);
            $this->begunIn[$id] = $pid;
        }
        foreach ($this->futures as $id => [$future, $bytes]) {
            $isGuilty = is_string($outcomes[$id])
                && str_contains($outcomes[$id], 'SIGKILL')
                && (!isset($this->begunIn[$id]) || isset($this->killed[$this->begunIn[$id]]))
                && $this->mayFail[$future->metrics()->worker]-- > 0;
            $isGuilty || check($outcomes[$id], [$id, str_repeat('x', $bytes)]);
        }
        $this->futures = [];
    }

    public function close(): void
    {
        $this->pool->close();
        $this->awaitAll();
        $stats = $this->pool->stats();
        check([$stats->pending, $stats->running], [0, 0]);
    }

    private function signal(int $worker, string $name): void
    {
        while (!isset($this->pids[$worker])) {
            [$started, $pid] = $this->starts->recv();
            $this->pids += isset($this->killed[$pid]) ? [] : [$started => $pid];
        }
        posix_kill($this->pids[$worker], constant("SIG$name"));
    }
}
