<?php

/** A waiter with no loop, which keeps no fiber alive. A test resumes, destroys or throws into its fibers itself. */
final class ManualWaiter implements TaskPool\Waiter
{
    public ?Closure $wake = null;
    public mixed $stream = null;
    public array $fibers = [];
    /** A fiber's object id => the timeout of its latest suspension. */
    public array $timeouts = [];

    public function watch(mixed $stream, Closure $wake): void
    {
        [$this->stream, $this->wake] = [$stream, $wake];
    }

    public function unwatch(): void
    {
        $this->wake = null;
    }

    public function suspend(int $id, ?float $timeout): void
    {
        $this->fibers[$id] = WeakReference::create(Fiber::getCurrent());
        $this->timeouts[spl_object_id(Fiber::getCurrent())] = $timeout;
        try {
            Fiber::suspend();
        } finally {
            unset($this->fibers[$id]);
        }
    }

    public function resume(int $id): void
    {
        $this->fibers[$id]->get()->resume();
    }
}

function start_fiber(Closure $code)
{
    $fiber = new Fiber($code);
    $fiber->start();
    return $fiber;
}
