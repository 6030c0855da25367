<?php

declare(strict_types=1);

namespace TaskPool\Cli;

final class ReportCommand implements Command
{
    public function help(): string
    {
        return <<<'TEXT'
            Usage: taskpool report LOG

            Summarises a metrics log by task label.

            LOG is the file that taskpool.metrics_log names, or - for stdin. The median and p99 are of one task's
            wall time, and peak is the highest of any task. The other columns are sums.
            TEXT;
    }

    public function run(array $words): int
    {
        [$path] = (new Arguments($words))->operands(['LOG']);
        ini_set('memory_limit', '-1');

        $summaries = [];
        foreach ((new MetricsLog($path))->tasks() as $task) {
            ($summaries[$task['label']] ??= new LabelSummary($task['label']))->add($task);
        }
        usort($summaries, static fn (LabelSummary $a, LabelSummary $b): int => $b->wallTime() <=> $a->wallTime());
        echo Table::render(array_map(static fn (LabelSummary $summary): array => $summary->row(), $summaries));
        return 0;
    }
}
