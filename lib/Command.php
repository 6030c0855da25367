<?php

declare(strict_types=1);

namespace TaskPool\Cli;

interface Command
{
    /** The usage line, a blank line, a one-line summary, and then any details. */
    public function help(): string;

    /**
     * @param list<string> $words What follows the command's name.
     * @return int|string An exit status, or the path of a script to run in the global scope.
     * @throws CommandError
     */
    public function run(array $words): int|string;
}
