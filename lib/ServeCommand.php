<?php

declare(strict_types=1);

namespace TaskPool\Cli;

use TaskPool\ConnectionException;
use TaskPool\Pool;
use TaskPool\WorkerError;

final class ServeCommand implements Command
{
    public function help(): string
    {
        return <<<'TEXT'
            Usage: taskpool serve [OPTION...] ADDRESS [FILE]

            Runs a pool for other processes, which reach it with Pool::connect(ADDRESS).

            ADDRESS is unix:///path/to.sock[?mode=0660&group=www-data].
            FILE returns the Pool. Without FILE, the options make it:

              --workers N        (default: the number of CPUs)
              --min-workers N    start with so many, and grow as tasks queue up (default: all)
              --bootstrap FILE   runs in each new worker

            SIGTERM and SIGINT finish the tasks that it has taken, and end it. SIGHUP reloads the workers.
            TEXT;
    }

    public function run(array $words): int
    {
        $arguments = new Arguments($words, ['workers', 'min-workers', 'bootstrap']);
        [$address, $file] = $arguments->operands(['ADDRESS'], optional: 1) + [1 => null];
        $options = array_filter([
            'workers' => $arguments->integer('workers', 1),
            'minWorkers' => $arguments->integer('min-workers', 0),
            'bootstrap' => $arguments->text('bootstrap'),
        ], static fn (int|string|null $value): bool => $value !== null);
        if ($file !== null && $options) {
            throw CommandError::usage('give either FILE or options, since FILE makes the pool');
        }
        Application::needExtension();
        $pool = $file === null ? null : self::load(Files::script($file));
        try {
            $pool ??= new Pool(...$options);
            $pool->serve($address);
        } catch (\ValueError $error) {
            throw CommandError::usage($error->getMessage());
        } catch (ConnectionException | WorkerError | \Error $error) {
            throw CommandError::input($error->getMessage());
        }
        $pool->close();
        return 0;
    }

    private static function load(string $file): Pool
    {
        $pool = (static fn (): mixed => require $file)();
        return $pool instanceof Pool ? $pool : throw CommandError::input("$file must return a TaskPool\\Pool");
    }
}
