<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** What two runs are compared by. The values are the log's fields. */
enum Measure: string
{
    case Wall = 'wallTime';
    case Cpu = 'cpuTime';
    case Gc = 'gcTime';
    case Peak = 'peakBytes';
    case Retained = 'retainedBytes';
    case Arguments = 'argumentBytes';
    case Result = 'resultBytes';

    public function format(float $value): string
    {
        return $this->isTime() ? Units::seconds($value) : Units::bytes($value);
    }

    /** Below this, a difference in a label's mean is noise, however large a share it is. */
    public function noiseInMean(): float
    {
        return $this->isTime() ? 1e-6 : 8;
    }

    /** The same for a single task, which one preemption or one table's growth can move. */
    public function noiseInTask(): float
    {
        return $this->isTime() ? 1e-3 : 1024;
    }

    public function verdict(bool $grew): string
    {
        return $this->isTime() ? ($grew ? 'slower' : 'faster') : ($grew ? 'bigger' : 'smaller');
    }

    private function isTime(): bool
    {
        return str_ends_with($this->value, 'Time');
    }
}
