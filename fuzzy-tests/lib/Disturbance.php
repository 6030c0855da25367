<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/** Tasks in a pool of worker processes that are killed, frozen and starved. DisturbedPool checks what happens. */
final class Disturbance
{
    /** A third false start in a row may rightly fail tasks, so the pool recovers before that. */
    private const MOST_KILLS_IN_A_ROW = 2;

    private int $workers;
    private int $kills = 0;

    /** @return list<string> */
    public function generate(Choices $choices): array
    {
        $this->workers = $choices->int(1, 3);
        $lines = ["\$pool = new DisturbedPool($this->workers);"];
        foreach ($choices->parts(10) as $step) {
            array_push($lines, ...$this->step($step));
        }
        return [...$lines, '$pool->close();'];
    }

    /** @return list<string> */
    private function step(Choices $choices): array
    {
        $kind = $choices->weighted([
            'submit' => 4, 'kill' => 5, 'freeze' => 3, 'kill frozen' => 2, 'kill idle' => 2,
            'starve of time' => 2, 'starve of descriptors' => 2, 'reload' => 1, 'time out' => 1,
        ]);
        $worker = $choices->int(0, $this->workers - 1);
        $submit = sprintf(
            '$pool->submit(%d, microseconds: %d, bytes: %d);',
            $choices->pick([1, 5, 60]),
            $choices->pick([0, 50, 1000]),
            // The last does not fit into the mailbox.
            $choices->pick([1, 1, 2000, 300_000]),
        );
        $pause = 'usleep(' . $choices->pick([0, 300, 5000]) . ');';
        [$freeze, $kill] = ["\$pool->freeze($worker);", "\$pool->kill($worker);"];
        return match ($kind) {
            'submit' => [$submit],
            'kill' => [...$this->beforeKill(), $submit, $pause, $kill],
            'freeze' => [$submit, $freeze, $submit, $pause, "\$pool->thaw($worker);"],
            'kill frozen' => [...$this->beforeKill(), $submit, $freeze, $pause, $kill],
            'kill idle' => [$this->recover(), $freeze, $submit, "\$pool->kill($worker, isIdle: true);"],
            'starve of time' => [$submit, "\$pool->stutter($worker);"],
            // With no other worker, the tasks would rightly fail if the shortage lasted.
            'starve of descriptors' => $this->workers === 1 ? [$submit] : [
                $this->recover(),
                "\$pool->withoutDescriptors(function () use (\$pool) {",
                Program::indent([$submit, $kill, $submit, '$pool->awaitAll();']),
                '});',
                $this->recover(),
            ],
            'reload' => [$submit, '$pool->reload();'],
            'time out' => [$this->recover(), '$pool->timeOutWhileFrozen();'],
        };
    }

    /** @return list<string> */
    private function beforeKill(): array
    {
        $lines = $this->kills >= self::MOST_KILLS_IN_A_ROW ? [$this->recover()] : [];
        $this->kills++;
        return $lines;
    }

    /** Killing a worker that has recovered is no false start, so such steps need not count their kill. */
    private function recover(): string
    {
        $this->kills = 0;
        return '$pool->recover();';
    }
}
