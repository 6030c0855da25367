<?php

declare(strict_types=1);

namespace TaskPool\Cli;

use TaskPool\Clock;
use TaskPool\Profiler;

final class ProfileCommand implements Command
{
    public function help(): string
    {
        return <<<'TEXT'
            Usage: taskpool profile [OPTION...] SCRIPT [ARGUMENT...]

            Runs a script, and profiles the workers of every pool that it makes.

              --output FILE          where to write; - is stdout (default: profile.pb.gz, or profile.folded)
              --format pprof|folded  (default: pprof)
              --clock cpu|wall       wall counts waiting too (default: cpu)
              --period SECONDS       between samples (default: 0.01)

            The exit status is the script's.
            TEXT;
    }

    public function run(array $words): string
    {
        $arguments = new Arguments($words, ['output', 'format', 'clock', 'period'], optionsFirst: true);
        $commandLine = $arguments->operands(['SCRIPT'], optional: PHP_INT_MAX);
        $folded = $arguments->choice('format', 'pprof', 'folded') === 'folded';
        $wall = $arguments->choice('clock', 'cpu', 'wall') === 'wall';
        $period = $arguments->positive('period', 0.01);
        Application::needExtension();

        $script = Files::script($commandLine[0]);
        $output = OutputFile::forProfile($arguments, $folded);
        // First, because startAll() passes the new arguments on to getopt().
        self::pretendToBe($commandLine);
        try {
            Profiler::startAll($period, $wall ? Clock::Wall : Clock::Cpu)->saveAtExit($output->target, $folded);
        } catch (\ValueError $error) {
            throw CommandError::usage($error->getMessage());
        }
        return $script;
    }

    /** @param list<string> $commandLine */
    private static function pretendToBe(array $commandLine): void
    {
        $GLOBALS['argv'] = $_SERVER['argv'] = $commandLine;
        $GLOBALS['argc'] = $_SERVER['argc'] = count($commandLine);
        foreach (['PHP_SELF', 'SCRIPT_NAME', 'SCRIPT_FILENAME', 'PATH_TRANSLATED'] as $name) {
            $_SERVER[$name] = $commandLine[0];
        }
    }
}
