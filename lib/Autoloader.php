<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Loads this folder's classes, with or without Composer. */
final class Autoloader
{
    public static function register(): void
    {
        spl_autoload_register([self::class, 'load']);
    }

    /** Workers inherit autoloaders, so this one goes before a user's script runs. */
    public static function unregister(): void
    {
        spl_autoload_unregister([self::class, 'load']);
    }

    public static function load(string $class): void
    {
        $prefix = __NAMESPACE__ . '\\';
        $file = __DIR__ . '/' . substr($class, strlen($prefix)) . '.php';
        if (str_starts_with($class, $prefix) && is_file($file)) {
            require $file;
        }
    }
}
