<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/**
 * A pool in which every task runs at once, as far as it can. A real pool lags behind this one but gets to the same
 * state: what has ended here must end there, and what is blocked or queued here cannot have ended there.
 */
final class ModelPool
{
    /** @var array<int, ModelTask> By id, in the order of submission. */
    public array $tasks = [];
    public bool $closed = false;

    public function __construct(public readonly int $workers, private readonly ?int $queueSize)
    {
    }

    public function settle(): void
    {
        $free = $this->workers;
        foreach ($this->unended() as $task) {
            if ($free > 0) {
                $task->advance();
                $free -= (int) !$task->ended;
            }
        }
    }

    /** @return array<int, ModelTask> */
    public function unended(): array
    {
        return array_filter($this->tasks, static fn (ModelTask $task): bool => !$task->ended);
    }

    public function freeWorkers(): int
    {
        return $this->closed ? 0 : max($this->workers - count($this->unended()), 0);
    }

    public function queued(): int
    {
        return max(count($this->unended()) - $this->workers, 0);
    }

    public function hasRoom(): bool
    {
        return $this->queueSize === null || count($this->unended()) < $this->workers + $this->queueSize;
    }

    public function cancel(ModelTask $task): void
    {
        if (!$task->ended) {
            $task->outcomes = ['cancelled'];
        }
        $task->ended = $task->seen = true;
        $task->channel = null;
    }

    /** @param bool $mayMove Until the stop lands, channel waits may be abandoned and any task may get a turn. */
    public function cancelAll(bool $mayMove): void
    {
        foreach ($this->tasks as $task) {
            if (!$task->ended && $mayMove) {
                $task->advance();
                $task->ended = true;
                $task->outcomes[] = 'closed';
            }
            if (!$task->seen) {
                $task->outcomes[] = 'cancelled';
            }
            $this->cancel($task);
        }
    }
}
