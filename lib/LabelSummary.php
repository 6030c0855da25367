<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** What the tasks of one label add up to. */
final class LabelSummary
{
    /** @var array<string, int|float> */
    private array $sums = [
        'items' => 0, 'wallTime' => 0, 'cpuTime' => 0, 'gcRuns' => 0, 'gcTime' => 0, 'retainedBytes' => 0,
    ];
    /** @var array<string, int> */
    private array $outcomes = ['completed' => 0, 'failed' => 0, 'cancelled' => 0];
    private int $peakBytes = 0;
    private readonly Quantiles $wallTimes;

    public function __construct(private readonly string $label)
    {
        $this->wallTimes = new Quantiles();
    }

    /** @param array<string, mixed> $task */
    public function add(array $task): void
    {
        foreach ($this->sums as $field => $sum) {
            $this->sums[$field] = $sum + $task[$field];
        }
        $this->outcomes[$task['outcome']]++;
        $this->peakBytes = max($this->peakBytes, $task['peakBytes']);
        $this->wallTimes->add($task['wallTime']);
    }

    public function wallTime(): float
    {
        return $this->sums['wallTime'];
    }

    /** @return array<string, int|string> */
    public function row(): array
    {
        return [
            'count' => array_sum($this->outcomes),
            'items' => (string) $this->sums['items'],
            'failed' => $this->outcomes['failed'],
            'cancelled' => $this->outcomes['cancelled'],
            'median' => Units::seconds($this->wallTimes->median()),
            'p99' => Units::seconds($this->wallTimes->percentile(99)),
            'wall' => Units::seconds($this->sums['wallTime']),
            'CPU' => Units::seconds($this->sums['cpuTime']),
            'GC runs' => (string) $this->sums['gcRuns'],
            'GC time' => Units::seconds($this->sums['gcTime']),
            'peak' => Units::bytes($this->peakBytes),
            'retained' => Units::bytes($this->sums['retainedBytes']),
            'label' => $this->label,
        ];
    }
}
