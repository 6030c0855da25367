<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/** Hands seeds to batches, and reports what fails. */
final class Campaign
{
    private const FIXED_CASES = 1200;
    private const BATCH_SIZE = 40;
    /** One bug tends to fail many cases. */
    private const MOST_FAILURES = 5;

    private int $passed = 0;
    private int $failed = 0;
    private readonly float $start;

    public function __construct(private readonly Options $options)
    {
        $this->start = Batch::now();
    }

    public function run(): bool
    {
        if ($this->options->print) {
            echo (new Program($this->options->seed))->phpt();
            return true;
        }
        foreach ($this->runBatches($this->seeds()) as $batch) {
            if (!$this->options->shrink || $this->shrink($batch)) {
                break;
            }
        }
        echo "$this->passed passed, $this->failed failed\n";
        return $this->failed === 0;
    }

    /** @return \Generator<list<int>> */
    private function seeds(): \Generator
    {
        if ($this->options->seed !== null) {
            yield [$this->options->seed];
            return;
        }
        yield from array_chunk(range(1, self::FIXED_CASES), self::BATCH_SIZE);
        $seed = random_int(self::FIXED_CASES + 1, 1 << 40);
        for ($minute = 0; ($elapsed = (Batch::now() - $this->start) / 60) < $this->options->minutes;) {
            if ($elapsed >= $minute) {
                printf("%d min: %d passed so far, next seed %d\n", $elapsed, $this->passed, $seed);
                $minute = (int) $elapsed + 1;
            }
            yield range($seed, $seed + self::BATCH_SIZE - 1);
            $seed += self::BATCH_SIZE;
        }
    }

    /** @return list<Batch> Those that failed. */
    private function runBatches(\Generator $seeds): array
    {
        $running = [];
        $failed = [];
        while (($running || $seeds->valid()) && $this->failed < self::MOST_FAILURES) {
            for (; count($running) < $this->options->jobs && $seeds->valid(); $seeds->next()) {
                $running[] = $this->start(array_map(static fn (int $seed) => new Program($seed), $seeds->current()));
            }
            [$batch] = array_splice($running, Batch::next($running), 1);
            $this->passed += $batch->passed;
            if ($batch->failure === null) {
                continue;
            }
            $this->report($batch);
            $failed[] = $batch;
            if ($rest = array_slice($batch->programs, $batch->passed + 1)) {
                $running[] = $this->start($rest);
            }
        }
        return $failed;
    }

    /** @param non-empty-list<Program> $programs */
    private function start(array $programs): Batch
    {
        return new Batch($programs, $this->options->repeat, $this->options->watchdog);
    }

    private function report(Batch $batch): void
    {
        $this->failed++;
        $program = $batch->programs[$batch->passed];
        $seconds = round(Batch::now() - $this->start, 1);
        echo "FAIL $program->kind after $seconds s: fuzzy-tests/run --seed $program->seed\n";
        echo Program::indent([$batch->failure]), "\n";
    }

    private function shrink(Batch $batch): bool
    {
        $program = $batch->programs[$batch->passed];
        $shrinker = new Shrinker($program, $batch->failure, $batch->hung, $this->options);
        echo "Shrinking seed $program->seed\n";
        if (!$shrinker->shrink()) {
            echo "It did not fail alone. Its process had run the seeds from {$batch->programs[0]->seed} on.\n";
            return false;
        }
        echo Program::indent([$shrinker->failure]), "\n", $shrinker->program->phpt();
        return true;
    }
}
