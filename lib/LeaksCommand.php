<?php

declare(strict_types=1);

namespace TaskPool\Cli;

use TaskPool\LeakReport;
use TaskPool\Task;

use function TaskPool\check_leaks;

final class LeaksCommand implements Command
{
    public function help(): string
    {
        return <<<'TEXT'
            Usage: taskpool leaks [OPTION...] FILE

            Checks whether the callable or Task that FILE returns makes a worker grow.

              --warmup TASKS    runs before anything is measured (default: 200)
              --window TASKS    runs in each of the two windows (default: 1000)
              --bootstrap FILE  runs in the worker before its first task

            The exit status is 1 if the task leaks.
            TEXT;
    }

    public function run(array $words): int
    {
        $arguments = new Arguments($words, ['warmup', 'window', 'bootstrap']);
        [$path] = $arguments->operands(['FILE']);
        $options = ['warmup' => $arguments->integer('warmup', 0), 'window' => $arguments->integer('window', 1)];
        Application::needExtension();

        $bootstrap = $arguments->text('bootstrap');
        $options['bootstrap'] = $bootstrap === null ? null : Files::script($bootstrap);
        $report = self::check($path, array_filter($options, static fn (mixed $value): bool => $value !== null));

        echo Terminal::safeLines(rtrim((string) $report)), "\n\n";
        echo "The worker's heap over both windows:\n", Plot::draw($report->heapSamples);
        return $report->leaks ? 1 : 0;
    }

    /** @param array<string, int|string> $options */
    private static function check(string $path, array $options): LeakReport
    {
        $script = Files::script($path);
        try {
            $task = (static fn (): mixed => require func_get_arg(0))($script);
            if ($task instanceof Task || is_callable($task)) {
                return check_leaks($task, ...$options);
            }
        } catch (\Throwable $thrown) {
            throw CommandError::input("$path could not be checked: " . self::describe($thrown));
        }
        throw CommandError::input("$path must return a callable or a TaskPool\\Task, not " . get_debug_type($task));
    }

    private static function describe(\Throwable $thrown): string
    {
        $place = $thrown->getFile() === __FILE__ ? '' : " in {$thrown->getFile()}:{$thrown->getLine()}";
        $cause = $thrown->getPrevious() ? '; caused by ' . self::describe($thrown->getPrevious()) : '';
        return get_debug_type($thrown) . ": {$thrown->getMessage()}$place$cause";
    }
}
