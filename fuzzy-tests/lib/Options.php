<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

final class Options
{
    public const USAGE = <<<'TEXT'
        Usage: fuzzy-tests/run [OPTION...]
          --minutes N   after the fixed set, go on with fresh seeds until N minutes have passed
          --seed N      run only this case
          --repeat N    run each case N times (default: 1, or 20 with --seed)
          --print       with --seed: print the case as a .phpt instead of running it
          --jobs N      PHP processes at a time (default: 2)
          --watchdog N  seconds after which a case counts as hung (default: 60)
          --shrink N    seconds to spend on shrinking a failure (default: 120)
        TEXT;

    public float $minutes = 0;
    public ?int $seed = null;
    public ?int $repeat = null;
    public bool $print = false;
    public bool $help = false;
    public int $jobs = 2;
    public int $watchdog = 60;
    public int $shrink = 120;

    /** @param list<string> $arguments */
    public function __construct(array $arguments)
    {
        while (($option = array_shift($arguments)) !== null) {
            $name = substr($option, 2);
            $this->$name = match ($option) {
                '--print', '--help' => true,
                '--minutes' => self::number($option, array_shift($arguments), false, 0),
                '--seed', '--shrink' => self::number($option, array_shift($arguments), true, 0),
                '--repeat', '--jobs', '--watchdog' => self::number($option, array_shift($arguments), true, 1),
                default => throw new \InvalidArgumentException("Unknown option $option\n" . self::USAGE),
            };
        }
        if ($this->print && $this->seed === null) {
            throw new \InvalidArgumentException('--print needs --seed');
        }
        $this->repeat ??= $this->seed === null ? 1 : 20;
    }

    private static function number(string $option, ?string $text, bool $whole, int $least): int|float
    {
        $number = is_numeric($text) ? $text + 0 : null;
        if ($number === null || $number < $least || ($whole && !is_int($number))) {
            $kind = $whole ? 'whole number' : 'number';
            throw new \InvalidArgumentException("$option needs a $kind of at least $least");
        }
        return $number;
    }
}
