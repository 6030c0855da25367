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

            ADDRESS is unix:///path/to.sock[?mode=0660&group=www-data],
            or redis[s]://[user:password@]host[:port][/db]?queue=NAME.
            FILE returns the Pool. Without FILE, the options make it:

              --workers N        (default: the number of CPUs)
              --min-workers N    start with so many, and grow as tasks queue up (default: all)
              --bootstrap FILE   runs in each new worker

            Redis needs a secret of 32 bytes or more, and may need a password:

              --secret-file FILE   has the secret (default: the variable TASKPOOL_SECRET has it)

            The variable TASKPOOL_REDIS_PASSWORD keeps the password out of ADDRESS.

            SIGTERM and SIGINT finish the tasks that it has taken, and end it. SIGHUP reloads the workers.
            TEXT;
    }

    public function run(array $words): int
    {
        $arguments = new Arguments($words, ['workers', 'min-workers', 'bootstrap', 'secret-file']);
        [$address, $file] = $arguments->operands(['ADDRESS'], optional: 1) + [1 => null];
        $options = array_filter([
            'workers' => $arguments->integer('workers', 1),
            'minWorkers' => $arguments->integer('min-workers', 0),
            'bootstrap' => $arguments->text('bootstrap'),
        ], static fn (int|string|null $value): bool => $value !== null);
        if ($file !== null && $options) {
            throw CommandError::usage('give either FILE or options, since FILE makes the pool');
        }
        RedisAccess::hidePassword($words);
        $secretFile = $arguments->text('secret-file');
        $secret = RedisAccess::isRedis($address) || $secretFile !== null ? RedisAccess::secret($secretFile) : null;
        Application::needExtension();
        $pool = $file === null ? null : self::load(Files::script($file));
        try {
            $pool ??= new Pool(...$options);
            $pool->serve(RedisAccess::withPassword($address), $secret);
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
