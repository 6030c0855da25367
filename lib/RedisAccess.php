<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Finds the secret and the password for a Redis address outside the arguments, which every user of a host can read. */
final class RedisAccess
{
    private const LARGEST_SECRET = 65536;

    public static function isRedis(string $address): bool
    {
        return preg_match('~^rediss?://~', $address) === 1;
    }

    /** Adds TASKPOOL_REDIS_PASSWORD to an address that has no password. */
    public static function withPassword(#[\SensitiveParameter] string $address): string
    {
        $password = rtrim((string) getenv('TASKPOOL_REDIS_PASSWORD'), "\r\n");
        if ($password === '' || !preg_match('~^(rediss?://)(?:([^:@]*):?@)?([^@]*\?[^?]*)$~D', $address, $parts)) {
            return $address;
        }
        return "$parts[1]$parts[2]:" . rawurlencode($password) . "@$parts[3]";
    }

    /**
     * Takes a password that was given in the address out of what `ps` shows.
     * @param list<string> $words The arguments of `taskpool serve`.
     */
    public static function hidePassword(#[\SensitiveParameter] array $words): void
    {
        $shown = preg_replace('~^(rediss?://).*@~s', '$1***@', $words);
        if ($shown !== $words && function_exists('cli_set_process_title')) {
            @cli_set_process_title('taskpool serve ' . implode(' ', $shown));
        }
    }

    /** The extension itself ignores a byte order mark and a line's end. */
    public static function secret(?string $file): string
    {
        if ($file === null) {
            return getenv('TASKPOOL_SECRET')
                ?: throw CommandError::usage('Redis needs a secret: set TASKPOOL_SECRET, or give --secret-file');
        }
        try {
            $secret = (string) stream_get_contents(Files::open($file), self::LARGEST_SECRET + 1);
        } catch (CommandError $error) {
            // What was given as a path may be the secret itself.
            throw CommandError::input(str_replace("'$file'", 'the secret file', $error->getMessage()));
        }
        if (strlen($secret) > self::LARGEST_SECRET) {
            throw CommandError::input('the secret file is larger than 64 KiB');
        }
        if (preg_match('/^(\xff\xfe(.\0){16}|\xfe\xff(\0.){16})/s', $secret)) {
            throw CommandError::input('the secret file is in UTF-16: save it as UTF-8');
        }
        return $secret;
    }
}
