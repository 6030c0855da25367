<?php

declare(strict_types=1);

namespace TaskPool\Cli;

final class CompareCommand implements Command
{
    public function help(): string
    {
        return <<<'TEXT'
            Usage: taskpool compare [OPTION...] A B

            Lines up the tasks of two metrics logs, and shows what got slower or bigger.

              --threshold PERCENT  the smallest change to show (default: 10)

            The n-th task submitted under a label in A is paired with the n-th under that label in B.
            TEXT;
    }

    public function run(array $words): int
    {
        $arguments = new Arguments($words, ['threshold']);
        [$a, $b] = $arguments->operands(['A', 'B']);
        $threshold = $arguments->positive('threshold', 10);
        ini_set('memory_limit', '-1');

        $result = new Comparison(new TaskSeries(new MetricsLog($a)), new TaskSeries(new MetricsLog($b)), $threshold);
        echo "Pairs of tasks: $result->pairs\n";
        if ($result->pairs && !$result->means) {
            echo "\nNo label's mean changed by $threshold% or more.\n";
        }
        self::section("Means that changed by $threshold% or more", $result->means, 'grew in');
        self::section('Single tasks that grew most', $result->outliers(), 'task');
        if ($result->notes) {
            echo "\nTasks that differ:\n", implode("\n", array_map(Terminal::safe(...), $result->notes)), "\n";
        }
        return 0;
    }

    /** @param list<Change> $changes */
    private static function section(string $title, array $changes, string $scopeHeading): void
    {
        if ($changes) {
            $rows = array_map(static fn (Change $change): array => $change->row($scopeHeading), $changes);
            echo "\n$title:\n", Table::render($rows);
        }
    }
}
