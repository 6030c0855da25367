<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/** Tasks on two pools that have priorities, retries and each other as arguments. TaskGraph checks what happens. */
final class Graph
{
    private int $count = 0;

    /** @return list<string> */
    public function generate(Choices $choices): array
    {
        $workers = $choices->int(1, 3);
        $minWorkers = $choices->pick(['null', '0', '0', '1']);
        $concurrency = $choices->pick([1, 1, 2, 8]);
        $lines = ["\$graph = new TaskGraph($workers, concurrency: $concurrency, minWorkers: $minWorkers);"];
        foreach ($choices->parts(20) as $step) {
            $lines[] = '$graph->' . $this->step($step) . ';';
        }
        return [...$lines, sprintf("\$graph->end('%s');", $choices->weighted(['close' => 3, 'cancel' => 1]))];
    }

    private function step(Choices $choices): string
    {
        $kind = $this->count ? $choices->weighted(['add' => 10, 'cancel' => 2, 'read' => 2, 'reload' => 1]) : 'add';
        return match ($kind) {
            'add' => $this->add($choices),
            'cancel' => sprintf('cancel(%d, after: %d)', $this->recent($choices), $choices->pick([0, 100, 2000])),
            'read' => sprintf('read(%d)', $this->recent($choices)),
            'reload' => 'reload()',
        };
    }

    private function recent(Choices $choices): int
    {
        return $this->count - $choices->int(1, min($this->count, 5));
    }

    private function add(Choices $choices): string
    {
        $inputs = array_map($this->recent(...), $this->count ? $choices->parts(3) : []);
        $fate = static fn (Choices $attempt): string => $attempt->weighted(['throw' => 4, 'return' => 3, 'exit' => 1]);
        $fates = $choices->oneIn(15) ? ['time out'] : array_map($fate, $choices->parts(2));
        $this->count++;
        return sprintf(
            'add(%d, %s, %s, retries: %d, retriesAll: %s, backoff: %s, priority: %d)',
            (int) $choices->oneIn(4),
            json_encode($inputs),
            json_encode($fates),
            $choices->pick([0, 1, 2, 3]),
            $choices->pick(['true', 'true', 'true', 'false']),
            $choices->weighted(['0.0' => 6, '0.0001' => 3, '0.002' => 2, '1000.0' => 1]),
            $choices->pick([0, 0, 1, -1]),
        );
    }
}
