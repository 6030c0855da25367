<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Keeps users' text from driving the terminal. */
final class Terminal
{
    /** Control characters, line separators, and the marks that reorder text. */
    private const UNSAFE_CHARACTER = '/[\p{Cc}\x{2028}-\x{202e}\x{2066}-\x{2069}]/u';
    private const UNSAFE_BYTE = '/[^ -~]/';

    /** One line, with the bytes of anything unsafe spelled out. */
    public static function safe(string $text): string
    {
        return preg_replace_callback(
            preg_match('//u', $text) ? self::UNSAFE_CHARACTER : self::UNSAFE_BYTE,
            static fn (array $match): string => '\x' . implode('\x', str_split(bin2hex($match[0]), 2)),
            $text,
        );
    }

    public static function safeLines(string $text): string
    {
        return implode("\n", array_map(self::safe(...), explode("\n", $text)));
    }

    public static function complain(string $message): void
    {
        fwrite(STDERR, 'taskpool: ' . self::safe($message) . "\n");
    }

    public static function warn(string $message): void
    {
        self::complain("warning: $message");
    }
}
