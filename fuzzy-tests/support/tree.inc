<?php

// Each task of a tree ends as planned, unless a task below it ends the worker in which both run.
// phpcs:disable PSR1.Classes.ClassDeclaration, PSR1.Files.SideEffects

final class TreeLog
{
    private array $steps = [];

    public function add(int $number, int $step): void
    {
        $this->steps[$number][] = $step;
    }

    public function steps(): array
    {
        return $this->steps;
    }
}

function tree_has_exit(array $node): bool
{
    return $node[1] === 'exit' || array_filter($node[4], tree_has_exit(...));
}

function tree_outcomes(array $node): array
{
    $planned = ['return' => $node[0], 'throw' => "DomainException: $node[0]", 'time out' => 'timed out'];
    return [...tree_has_exit($node) ? ['died'] : [], ...$node[1] === 'exit' ? [] : [$planned[$node[1]]]];
}

/** The numbers of the tasks that nothing can cancel or cut short. */
function tree_sure_to_run(array $node): array
{
    if ($node[1] === 'time out') {
        return [];
    }
    $spares = $node[1] === 'return' && $node[2] !== 'cancel' && !tree_has_exit($node);
    return [$node[0], ...array_merge(...array_map(tree_sure_to_run(...), $spares ? $node[4] : []))];
}

function tree_submit(TaskPool\Pool $pool, TaskPool\Actor $log, array $node): TaskPool\Future
{
    $task = new TaskPool\Task(tree_run(...), timeout: $node[1] === 'time out' ? 0.002 : null);
    return $pool->submit($task, $pool, $log, $node);
}

function tree_run(TaskPool\Pool $pool, TaskPool\Actor $log, array $node): int
{
    [$number, $fate, $way, $microseconds, $children] = $node;
    $log->call('add', $number, 1);
    $second = $log->call('add', $number, 2);
    $number % 2 && $second->await();
    if ($way === 'map') {
        $each = fn (array $child) => outcome(tree_submit($pool, $log, $child)->await(...));
        $outcomes = outcome(fn () => $pool->map($each, $children));
        is_array($outcomes) || check($outcomes, ...array_filter($children, tree_has_exit(...)) ? ['died'] : []);
    } else {
        $futures = array_map(fn (array $child) => tree_submit($pool, $log, $child), $children);
        busy($microseconds);
        $cancelled = $way === 'cancel' ? array_filter($futures, fn ($future) => $future->cancel()) : [];
        $way === 'await_all' && outcome(fn () => TaskPool\await_all($futures));
        $way === 'as_completed' && iterator_to_array(TaskPool\as_completed($futures));
        $outcomes = $way === 'drop' ? [] : array_map(fn ($future) => outcome($future->await(...)), $futures);
    }
    foreach (is_array($outcomes) ? $outcomes : [] as $index => $outcome) {
        check($outcome, ...isset($cancelled[$index]) ? ['cancelled'] : tree_outcomes($children[$index]));
    }
    return match ($fate) {
        'return' => $number,
        'throw' => throw new DomainException("$number"),
        'exit' => exit(1),
        'time out' => sleep(1000),
    };
}

function check_tree(int $workers, array $root, ?int $cancelAfter, int $concurrency): void
{
    // Tasks that were dropped, or whose parent failed first, fail unawaited. Workers inherit this setting.
    $level = error_reporting(E_ALL & ~E_USER_WARNING);
    $pool = new TaskPool\Pool($workers, concurrency: $concurrency);
    $log = new TaskPool\Actor(fn () => new TreeLog());
    $future = tree_submit($pool, $log, $root);
    $isCancelled = $cancelAfter !== null && !usleep($cancelAfter) && $future->cancel();
    $pool->close();
    check(outcome($future->await(...)), ...$isCancelled ? ['cancelled'] : tree_outcomes($root));
    check([$pool->stats()->pending, $pool->stats()->running], [0, 0]);
    $steps = $log->call('steps')->await();
    foreach ($steps as $seen) {
        check($seen, [1], [1, 2]);
    }
    foreach ($isCancelled ? [] : tree_sure_to_run($root) as $number) {
        check($steps[$number] ?? null, [1, 2]);
    }
    $log->close();
    error_reporting($level);
}
