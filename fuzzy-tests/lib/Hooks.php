<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/** Tasks and flows of several tenants, with failures, stops, deaths and reloads. TenantPool checks what happens. */
final class Hooks
{
    /** @return list<string> */
    public function generate(Choices $choices): array
    {
        $lines = [sprintf('$pool = new TenantPool(%d, %s);', $choices->int(1, 3), $choices->pick(['null', 'null', 7]))];
        foreach ($choices->parts(12) as $step) {
            $lines[] = "\$pool->tenant = '{$step->pick(['a', 'b', str_repeat('c', 40)])}';";
            $lines[] = '$pool->' . $this->step($step) . ';';
        }
        return [...$lines, '$pool->close();'];
    }

    private function step(Choices $choices): string
    {
        $kind = $choices->weighted(['submit' => 5, 'cancel' => 3, 'flow' => 7, 'broadcast' => 1, 'reload' => 2]);
        return match ($kind) {
            'submit' => sprintf(
                "submit(%d, '%s', microseconds: %d)",
                $choices->pick([1, 4, 12]),
                $choices->weighted(['return' => 4, 'throw' => 2, 'block' => 2, 'time out' => 1, 'exit' => 1]),
                $choices->pick([0, 30, 1000]),
            ),
            'cancel' => sprintf('cancel(every: %d, after: %d)', $choices->int(1, 3), $choices->pick([0, 100, 2000])),
            'flow' => $this->flow($choices),
            'broadcast' => 'broadcast()',
            'reload' => 'reload(fails: ' . ($choices->oneIn(3) ? 'true' : 'false') . ')',
        };
    }

    private function flow(Choices $choices): string
    {
        $count = $choices->pick([1, 0, 9, 60]);
        // Only the progress closure can end a flow whose item blocks, and that takes a tenth of a second.
        $fates = ['return' => 16, 'throw' => 5, 'exit' => 4, 'block' => 1];
        return sprintf(
            "flow('%s', %d, isLazy: %s, batchSize: %s, fate: '%s', at: %d, microseconds: %d)",
            $choices->weighted(['reduce' => 3, 'map' => 1, 'stream' => 1, 'settle' => 1]),
            $count,
            $choices->pick(['false', 'true']),
            $choices->pick(['null', 1, 4, 100]),
            $count ? $choices->weighted($fates) : 'return',
            $choices->int(0, max($count - 1, 0)),
            $choices->pick([0, 0, 3000]),
        );
    }
}
