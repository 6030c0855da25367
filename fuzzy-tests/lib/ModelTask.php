<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/** A task as the model sees it. Only tasks that return have arrays as outcomes. */
final class ModelTask
{
    public bool $started = false;
    public bool $ended = false;
    /** The program has seen the end, so it no longer lags behind the model. */
    public bool $seen = false;
    /** The task's own channel, whose other end is the submitter's; null once a race makes its state unknown. */
    public ?ModelChannel $channel = null;
    /** @var list<int> What a consumer has received, or a producer has sent. */
    public array $moved = [];

    /**
     * @param 'finite'|'endless'|'consumer'|'producer' $role
     * @param list<mixed> $outcomes The ways in which it may end.
     * @param int $count The values that it wants to move.
     */
    public function __construct(
        public readonly int $id,
        public readonly string $role,
        public array $outcomes = [],
        public readonly int $count = 0,
    ) {
    }

    /** Runs until it blocks or ends. */
    public function advance(): void
    {
        $this->started = true;
        $channel = $this->channel;
        if ($this->role === 'consumer') {
            while ($channel->values && count($this->moved) < $this->count) {
                $this->moved[] = array_shift($channel->values);
            }
            $this->ended = $channel->closed || count($this->moved) === $this->count;
            $this->outcomes = [$this->moved];
        } elseif ($this->role === 'producer') {
            while ($channel->hasRoom() && count($this->moved) < $this->count) {
                $channel->values[] = $this->moved[] = count($this->moved);
            }
            $this->ended = count($this->moved) === $this->count;
        } else {
            $this->ended = $this->role === 'finite';
        }
    }

    public function isBlocked(): bool
    {
        return $this->started && !$this->ended;
    }
}
