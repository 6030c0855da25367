<?php

// What every generated program uses. Program::phpt() copies declarations one by one, so names are fully qualified.

function run_case(Closure $case, string $chaos, bool $thrice = false): void
{
    $isTestBuild = function_exists('TaskPool\Testing\chaos');
    // The first pool sets up tables that stay.
    static $warmedUp;
    $warmedUp ??= (new TaskPool\Pool(1))->submit(fn () => true)->await();
    // Worker processes read it at start-up.
    putenv('TASKPOOL_CHAOS=' . ($isTestBuild ? $chaos : ''));
    $growth = [];
    // A full code cache takes up to three rounds to admit new code, so a case that still grows then goes on.
    while (count($growth) < ($thrice ? 3 : 1) || ($thrice && min($growth) > 0 && count($growth) < 6)) {
        [$before, $code] = [gauges(), TaskPool\memory()['code']->live];
        $isTestBuild && TaskPool\Testing\chaos($chaos);
        $case();
        check(gauges(), $before);
        $isTestBuild && TaskPool\Testing\chaos('');
        $growth[] = TaskPool\memory()['code']->live - $code;
    }
    // Code stays cached while its source is loaded, so only growth in every round is a leak.
    check(['code leaks' => $thrice && min($growth) > 0], ['code leaks' => false]);
}

function gauges(): array
{
    gc_collect_cycles();
    $gauges = array_map(fn ($gauge) => $gauge->live, TaskPool\memory());
    // The table of handles keeps room for cached code, in steps of this size.
    $gauges['scheduler'] %= 512;
    // Histograms last as long as the process.
    return array_diff_key($gauges, ['total' => 0, 'code' => 0, 'metrics' => 0]);
}

function check(mixed $actual, mixed ...$allowed): mixed
{
    if (!in_array($actual, $allowed, true) && $actual !== 'no memory') {
        $show = fn ($value) => json_encode($value, JSON_INVALID_UTF8_SUBSTITUTE | JSON_PARTIAL_OUTPUT_ON_ERROR);
        [$got, $wanted] = [$show($actual), implode(' or ', array_map($show, $allowed))];
        // Long texts are cut around their first difference.
        $from = max(strspn($got ^ $wanted, "\0") - 150, 0);
        printf("expected %s\ngot      %s\n", substr($wanted, $from, 400), substr($got, $from, 400));
        // Unlike exit(), this cancels the tasks that would never end.
        throw new LogicException('The model disagrees');
    }
    return $actual;
}

function is_planned_shortage(Throwable $error): bool
{
    return allocations_fail()
        && $error instanceof TaskPool\Failure
        && preg_match('/memory ran out|could not start a worker/i', $error->getMessage());
}

/** A call that failed for want of memory must have had no effect, so it can be made again. */
function retry(Closure $action): mixed
{
    while (true) {
        try {
            return $action();
        } catch (Throwable $error) {
            is_planned_shortage($error) || throw $error;
        }
    }
}

/** What $action returns, or a name for what it throws. */
function outcome(Closure $action): mixed
{
    try {
        return $action();
    } catch (Throwable $error) {
        $message = $error->getMessage();
        return match (true) {
            is_planned_shortage($error) => 'no memory',
            // Without memory for the exception itself, its summary arrives.
            $error instanceof TaskPool\RemoteException && allocations_fail() => 'no memory',
            $error instanceof TaskPool\CancelledException => 'cancelled',
            $error instanceof TaskPool\TaskTimeoutException => 'timed out',
            $error instanceof TaskPool\TimeoutException => 'still waiting',
            $error instanceof TaskPool\ClosedException => 'closed',
            $error instanceof TaskPool\WorkerError && preg_match('/exit|Allowed memory|Cannot redeclare/', $message)
                => 'died',
            default => $error::class . ": $message",
        };
    }
}

function busy(int $microseconds): void
{
    for ($end = hrtime(true) + $microseconds * 1000; hrtime(true) < $end;) {
        continue;
    }
}

function allocations_fail(): bool
{
    return str_contains((string) getenv('TASKPOOL_CHAOS'), '=fail');
}
