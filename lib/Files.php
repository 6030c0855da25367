<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Opens what a command line names. */
final class Files
{
    /** @return resource */
    public static function open(string $path)
    {
        if ($path === '' || is_dir($path)) {
            throw CommandError::input("cannot read '$path': it is not a file");
        }
        return @fopen(self::descriptor($path === '-' ? '/dev/stdin' : $path) ?? $path, 'rb')
            ?: throw CommandError::system("cannot read '$path'");
    }

    /** The absolute path of a PHP file, so that "require" does not search the include path. */
    public static function script(string $path): string
    {
        fclose(self::open($path));
        return realpath($path) ?: throw CommandError::input("cannot run '$path': it is not a file");
    }

    /** PHP resolves these links by itself and then fails on a pipe, so they are opened by number. */
    public static function descriptor(string $path): ?string
    {
        if (preg_match('~^/(?:dev|proc/self)/fd/(\d+)$~D', $path, $match)) {
            return "php://fd/$match[1]";
        }
        return preg_match('~^/dev/(stdin|stdout|stderr)$~D', $path, $match) ? "php://$match[1]" : null;
    }
}
