<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Ends a command with a message. Its code is the exit status. */
final class CommandError extends \RuntimeException
{
    public const INPUT = 1;
    public const USAGE = 2;

    public static function input(string $message): self
    {
        return new self($message, self::INPUT);
    }

    public static function usage(string $message): self
    {
        return new self($message, self::USAGE);
    }

    /** For a file function that has just failed under "@": adds the system's reason. */
    public static function system(string $message): self
    {
        $reason = preg_replace('/^.*(: |errno=\d+ )/s', '', error_get_last()['message'] ?? 'unknown error');
        return self::input("$message: $reason");
    }
}
