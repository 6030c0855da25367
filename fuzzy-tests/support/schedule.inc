<?php

// What generated schedules use.
// phpcs:disable PSR1.Classes.ClassDeclaration

/** Submits tasks by number, and keeps what is needed to check the pool's counts at the end. */
final class Ledger
{
    public array $futures = [];
    private array $cancelled = [];
    private array $outcomes = [];
    private int $reloadedAt = 0;
    private TaskPool\Channel $starts;

    public function __construct(public ?TaskPool\Pool $pool)
    {
        $this->starts = new TaskPool\Channel();
    }

    public function submit(int $id, Closure $body, ?float $timeout = null, string $method = 'submit'): bool
    {
        $task = static function (Closure $body, int $id, TaskPool\Channel $starts, int $reloadedAt) {
            if (($GLOBALS['bootstrappedAt'] ?? PHP_INT_MAX) < $reloadedAt) {
                throw new LogicException('This worker is older than the reload');
            }
            retry(fn () => $starts->send($id));
            return $body();
        };
        $task = $timeout === null ? $task : new TaskPool\Task($task, $timeout);
        $future = retry(fn () => $this->pool->$method($task, $body, $id, $this->starts, $this->reloadedAt));
        return $future && $this->futures[$id] = $future;
    }

    public function reload(): void
    {
        $this->reloadedAt = hrtime(true);
        $this->pool->reload();
    }

    public function cancel(int $id): bool
    {
        $cancelled = $this->futures[$id]->cancel();
        $this->cancelled[$id] ??= $cancelled;
        check($this->futures[$id]->isDone(), true);
        return $cancelled;
    }

    /** Checks that the task ends as one of $allowed, in the same way each time, and as cancel() promised. */
    public function await(int $id, mixed ...$allowed): void
    {
        $outcome = outcome(fn () => $this->futures[$id]->await());
        check([$id => $outcome], [$id => $this->outcomes[$id] ??= $outcome]);
        $allowed = ($this->cancelled[$id] ?? false) ? ['cancelled'] : [...$allowed, 'no memory'];
        check([$id => $outcome], ...array_map(fn ($one) => [$id => $one], $allowed));
    }

    public function awaitPending(int $count): void
    {
        while ($this->pool->stats()->pending > $count) {
            usleep(100);
        }
    }

    /** No task started twice, each that returned did start, those in $never did not; one worker keeps the order. */
    public function checkStarts(array $never, bool $inOrder): void
    {
        $this->starts->close();
        $starts = iterator_to_array($this->starts, false);
        $returned = array_keys(array_filter($this->outcomes, is_array(...)));
        $expected = array_diff(array_unique([...$starts, ...$returned]), $never);
        $inOrder && sort($expected);
        check($starts, array_values($expected));
    }

    /** @param ?int $items Completed by maps and broadcasts; null if the model cannot know. */
    public function checkStats(?int $items): void
    {
        $stats = $this->pool->stats();
        check([$stats->pending, $stats->running], [0, 0]);
        if ($items !== null && !allocations_fail()) {
            $returned = count(array_filter($this->outcomes, is_array(...)));
            $cancelled = count(array_keys($this->outcomes, 'cancelled', true));
            check(
                [$stats->completed, $stats->failed, $stats->cancelled],
                [$returned + $items, count($this->outcomes) - $returned - $cancelled, $cancelled],
            );
        }
    }
}

function exhaust_memory(): void
{
    ini_set('memory_limit', (string) (memory_get_usage(true) + (2 << 20)));
    str_repeat('x', (64 << 20) + getmypid());
}

function fatal_error(): void
{
    eval('function strlen() {}');
}

function spin(): void
{
    for ($text = '';; $text = substr($text . mt_rand(), -20)) {
        continue;
    }
}

function catch_all(): void
{
    while (true) {
        try {
            usleep(100);
        } catch (Throwable) {
            continue;
        }
    }
}

function produce(TaskPool\Channel $channel, int $count, int $first = 0): array
{
    for ($value = $first; $value < $first + $count; $value++) {
        retry(fn () => $channel->send($value));
    }
    return [$count];
}

/** Up to $count values: fewer if the channel is closed. */
function consume(TaskPool\Channel $channel, int $count): array
{
    $values = [];
    foreach ($channel as $value) {
        if (array_push($values, $value) === $count) {
            break;
        }
    }
    return $values;
}

/** Senders and receivers share a channel; the submitter is one of the receivers. */
function exchange(TaskPool\Pool $pool, ?int $capacity, int $senders, int $receivers, int $count): void
{
    $channel = new TaskPool\Channel($capacity);
    $parties = [];
    for ($party = 0; $party < $senders + $receivers; $party++) {
        $parties[] = retry(fn () => $party < $senders
            ? $pool->submit(produce(...), $channel, $count * ($receivers + 1), $party * 1000)
            : $pool->submit(consume(...), $channel, $count * $senders));
    }
    $shares = [consume($channel, $count * $senders)];
    $results = array_map(fn ($party) => outcome($party->await(...)), $parties);
    if (in_array('no memory', $results, true)) {
        return;
    }
    array_push($shares, ...array_slice($results, $senders));
    for ($sender = 0; $sender < $senders; $sender++) {
        $sent = range($sender * 1000, $sender * 1000 + $count * ($receivers + 1) - 1);
        $received = [];
        foreach ($shares as $share) {
            check(array_values(array_intersect($share, $sent)), array_values(array_intersect($sent, $share)));
            array_push($received, ...array_intersect($share, $sent));
        }
        sort($received);
        check($received, $sent);
    }
}

/** Round trips with pauses around the time at which a waiter stops spinning and goes to sleep. */
function rally(TaskPool\Pool $pool, int $count, int $pause): void
{
    for ($round = 0; $round < $count; $round++) {
        $future = retry(fn () => $pool->submit(fn () => [busy($round * 7 % $pause), $round]));
        check(outcome($future->await(...)), [null, $round]);
        busy($round * 13 % $pause);
    }
}

/** Cancels endless tasks just as a worker takes them, then needs all $free workers at once. */
function cancel_at_start(TaskPool\Pool $pool, int $count, int $pause, int $free): void
{
    for ($round = 0; $round < $count; $round++) {
        $future = retry(fn () => $pool->submit(spin(...)));
        while ($pool->stats()->pending > 0) {
            usleep(1);
        }
        busy($pause);
        check($future->cancel(), true);
        // Leaves the CPU to the thread that delivers the stop.
        usleep(1);
    }
    $meeting = new TaskPool\Channel(0);
    $release = new TaskPool\Channel();
    $guests = array_map(
        fn () => retry(fn () => $pool->submit(fn () => [produce($meeting, 1), consume($release, 1)])),
        range(1, $free),
    );
    consume($meeting, $free);
    $release->close();
    array_map(fn ($guest) => check(outcome($guest->await(...)), [[1], []]), $guests);
}

function items(int $count): Generator
{
    for ($item = 0; $item < $count; $item++) {
        yield "k$item" => $item;
    }
}

/** The outcomes of a map, stream or settle, sorted by key unless they must be in order. */
function collect(iterable $results, bool $ordered = true): array|string
{
    $outcomes = [];
    foreach ($results as $key => $result) {
        check(isset($outcomes[$key]), false);
        $outcomes[$key] = $result instanceof TaskPool\Future ? outcome($result->await(...)) : $result;
    }
    $ordered || ksort($outcomes, SORT_NATURAL);
    return in_array('no memory', $outcomes, true) ? 'no memory' : $outcomes;
}

function squares(int $count, array $except = []): array
{
    return array_replace(array_map(fn ($item) => $item * $item, iterator_to_array(items($count))), $except);
}
