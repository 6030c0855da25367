<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** A log's tasks by label, in submit order. They are kept packed, since a log can hold millions. */
final class TaskSeries
{
    /** Run, pool and sequence, big-endian so that records sort as strings. */
    private const ORDER = 'NJJ';
    private const ORDER_BYTES = 20;

    /** @var array<string, string> */
    private array $records = [];
    /** @var array<int, int> Each pid's latest run. */
    private array $runOf = [];
    private int $runs = 0;
    /** @var array<int, array<int, array<int, int>>> The sequence numbers of that run, as bits, by pid and pool. */
    private array $seen = [];

    public function __construct(MetricsLog $log)
    {
        $fields = array_column(Measure::cases(), 'value');
        foreach ($log->tasks() as $task) {
            $values = [$task['outcome'] === 'completed'];
            foreach ($fields as $field) {
                $values[] = $task[$field];
            }
            $record = pack(self::ORDER . 'Cd*', $this->run($task), $task['pool'], $task['sequence'], ...$values);
            $this->records[$task['label']] ??= '';
            $this->records[$task['label']] .= $record;
        }
    }

    /** @return list<string> */
    public function labels(): array
    {
        return array_map(strval(...), array_keys($this->records));
    }

    public function count(string $label): int
    {
        return intdiv(strlen($this->records[$label] ?? ''), self::recordBytes());
    }

    /** @return \Generator<int, array{bool, list<float>}> Whether each task completed, and its measures. */
    public function tasks(string $label): \Generator
    {
        $records = str_split($this->records[$label] ?? '', self::recordBytes());
        sort($records, SORT_STRING);
        foreach ($records as $record) {
            yield [$record[self::ORDER_BYTES] !== "\0", array_values(unpack('d*', $record, self::ORDER_BYTES + 1))];
        }
    }

    private static function recordBytes(): int
    {
        return self::ORDER_BYTES + 1 + 8 * count(Measure::cases());
    }

    /**
     * Numbers runs by their first line. Pids recur, in a container every time, so a repeated task starts a run too.
     * @param array<string, mixed> $task
     */
    private function run(array $task): int
    {
        ['pid' => $pid, 'pool' => $pool, 'sequence' => $sequence] = $task;
        [$word, $bit] = [$sequence >> 5, 1 << ($sequence & 31)];
        if (!isset($this->runOf[$pid]) || ($this->seen[$pid][$pool][$word] ?? 0) & $bit) {
            $this->runOf[$pid] = $this->runs++;
            $this->seen[$pid] = [];
        }
        $this->seen[$pid][$pool][$word] = ($this->seen[$pid][$pool][$word] ?? 0) | $bit;
        return $this->runOf[$pid];
    }
}
