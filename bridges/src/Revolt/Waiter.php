<?php

declare(strict_types=1);

namespace TaskPool\Revolt;

use Closure;
use Revolt\EventLoop;
use Revolt\EventLoop\Suspension;

/** With `TaskPool\set_waiter(new Waiter())`, each of taskpool's waits suspends only its own fiber under Revolt. */
final class Waiter implements \TaskPool\Waiter
{
    private const SECONDS_BETWEEN_IDLE_CHECKS = 0.1;

    /** @var list<string> The loop's callbacks that watch() has made. */
    private array $callbacks = [];

    /** @var array<int, Suspension<null>> The waits that have not been resumed yet. */
    private array $suspensions = [];

    /** @param resource $stream */
    public function watch(mixed $stream, Closure $wake): void
    {
        $reader = EventLoop::onReadable($stream, static function () use ($wake): void {
            $wake();
        });
        $check = EventLoop::repeat(self::SECONDS_BETWEEN_IDLE_CHECKS, function () use ($wake): void {
            $enabled = array_filter(EventLoop::getIdentifiers(), EventLoop::isEnabled(...));
            $others = array_diff($enabled, $this->callbacks);
            if (!array_filter($others, EventLoop::isReferenced(...))) {
                $wake(true, !$others);
            }
        });
        $this->callbacks = [$reader, EventLoop::unreference($check)];
    }

    public function unwatch(): void
    {
        foreach ($this->callbacks as $callback) {
            EventLoop::cancel($callback);
        }
        $this->callbacks = [];
    }

    public function suspend(int $id, ?float $timeout): void
    {
        $suspension = $this->suspensions[$id] = EventLoop::getSuspension();
        $timer = $timeout === null ? null : EventLoop::delay($timeout, fn () => $this->resume($id));
        try {
            $suspension->suspend();
        } finally {
            unset($this->suspensions[$id]);
            if ($timer !== null) {
                EventLoop::cancel($timer);
            }
        }
    }

    public function resume(int $id): void
    {
        $suspension = $this->suspensions[$id] ?? null;
        unset($this->suspensions[$id]);
        try {
            $suspension?->resume();
        } catch (\Error) {
            // Other code has just resumed this fiber or thrown into it. Revolt offers no way to ask about that first.
        }
    }
}
