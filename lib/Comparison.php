<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Pairs the n-th task of each label in run A with the n-th in run B, and keeps what changed. */
final class Comparison
{
    private const TASKS_SHOWN = 3;

    public int $pairs = 0;
    /** @var list<Change> Labels' means, the largest growth first. */
    public array $means = [];
    /** @var list<string> Why some tasks could not be compared, or not fairly. */
    public array $notes = [];
    /** @var array<int, list<Change>> By measure, the single tasks that grew most. */
    private array $outliers = [];

    /** @param float $threshold The smallest change that counts, in percent. */
    public function __construct(TaskSeries $a, TaskSeries $b, private readonly float $threshold)
    {
        foreach (array_unique([...$a->labels(), ...$b->labels()]) as $label) {
            [$inA, $inB] = [$a->count($label), $b->count($label)];
            if ($inA !== $inB) {
                $this->notes[] = abs($inA - $inB) . " unpaired ($inA in A, $inB in B): $label";
            }
            if ($inA && $inB) {
                $this->compareLabel($label, $a->tasks($label), $b->tasks($label));
            }
        }
        usort($this->means, static fn (Change $x, Change $y): int => $y->percent() <=> $x->percent());
        ksort($this->outliers);
    }

    /** @return list<Change> */
    public function outliers(): array
    {
        return array_merge(...$this->outliers);
    }

    private function compareLabel(string $label, \Generator $tasksOfA, \Generator $tasksOfB): void
    {
        $measures = Measure::cases();
        $sumsOfA = $sumsOfB = $grown = array_fill(0, count($measures), 0);
        $noise = array_map(static fn (Measure $measure): float => $measure->noiseInTask(), $measures);
        $pairs = $mismatches = 0;
        for (; $tasksOfA->valid() && $tasksOfB->valid(); $tasksOfA->next(), $tasksOfB->next()) {
            [[$completedInA, $a], [$completedInB, $b]] = [$tasksOfA->current(), $tasksOfB->current()];
            $pairs++;
            $mismatches += (int) ($completedInA !== $completedInB);
            foreach ($measures as $i => $measure) {
                $sumsOfA[$i] += $a[$i];
                $sumsOfB[$i] += $b[$i];
                $grown[$i] += (int) ($b[$i] > $a[$i]);
                if ($b[$i] - $a[$i] >= $noise[$i]) {
                    $this->considerTask($i, new Change($label, "#$pairs", $measure, $a[$i], $b[$i]));
                }
            }
        }
        foreach ($measures as $i => $measure) {
            $this->considerMean(
                new Change($label, "$grown[$i] of $pairs", $measure, $sumsOfA[$i] / $pairs, $sumsOfB[$i] / $pairs)
            );
        }
        if ($mismatches) {
            $this->notes[] = "$mismatches completed in only one of the runs: $label";
        }
        $this->pairs += $pairs;
    }

    private function considerMean(Change $change): void
    {
        if (abs($change->growth()) >= $change->measure->noiseInMean() && abs($change->percent()) >= $this->threshold) {
            $this->means[] = $change;
        }
    }

    private function considerTask(int $measure, Change $change): void
    {
        $worst = $this->outliers[$measure] ?? [];
        $toBeat = ($worst[self::TASKS_SHOWN - 1] ?? null)?->growth() ?? 0;
        if ($change->percent() >= $this->threshold && $change->growth() > $toBeat) {
            $worst[] = $change;
            usort($worst, static fn (Change $x, Change $y): int => $y->growth() <=> $x->growth());
            $this->outliers[$measure] = array_slice($worst, 0, self::TASKS_SHOWN);
        }
    }
}
