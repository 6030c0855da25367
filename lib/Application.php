<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Picks the command, and turns its outcome into messages and an exit status. */
final class Application
{
    private const VERSION = '0.1.0';
    private const COMMANDS = [
        'report' => ReportCommand::class,
        'compare' => CompareCommand::class,
        'leaks' => LeaksCommand::class,
        'profile' => ProfileCommand::class,
        'dtrace2pprof' => DtraceCommand::class,
        'serve' => ServeCommand::class,
        'status' => StatusCommand::class,
    ];

    /**
     * Exits, unless there is a script to run; then it returns its path.
     * @param list<string> $words
     */
    public static function main(array $words): string
    {
        try {
            $outcome = self::dispatch($words);
        } catch (CommandError $error) {
            // A message may quote an argument, and an address may have a password.
            Terminal::complain(preg_replace('~(://).*@~s', '$1***@', $error->getMessage()) ?? '');
            if ($error->getCode() === CommandError::USAGE) {
                $command = isset(self::COMMANDS[$words[0] ?? '']) ? "$words[0] " : '';
                fwrite(STDERR, "Try 'taskpool $command--help'.\n");
            }
            $outcome = $error->getCode();
        }
        if (is_int($outcome)) {
            exit($outcome);
        }
        Autoloader::unregister();
        return $outcome;
    }

    public static function needExtension(): void
    {
        if (!extension_loaded('taskpool')) {
            throw CommandError::input(
                'this command needs the taskpool extension, which ' . PHP_BINARY . ' has not loaded: '
                . 'add "extension=taskpool" to php.ini'
            );
        }
    }

    /** @param list<string> $words */
    private static function dispatch(array $words): int|string
    {
        $name = array_shift($words) ?? throw CommandError::usage('no command given');
        if ($name === 'help' && $words) {
            return self::show(self::command($words[0])->help());
        }
        return match ($name) {
            'help', '--help', '-h' => self::show(self::overview()),
            '--version', '-V' => self::show('taskpool ' . (phpversion('taskpool') ?: self::VERSION)),
            default => self::run(self::command($name), $words),
        };
    }

    /** @param list<string> $words */
    private static function run(Command $command, array $words): int|string
    {
        try {
            return $command->run($words);
        } catch (HelpRequest) {
            return self::show($command->help());
        }
    }

    private static function command(string $name): Command
    {
        return new (self::COMMANDS[$name] ?? throw CommandError::usage("unknown command '$name'"))();
    }

    private static function overview(): string
    {
        $text = "Usage: taskpool COMMAND [OPTION...] [ARGUMENT...]\n       taskpool --help | --version\n\n";
        foreach (array_keys(self::COMMANDS) as $name) {
            $text .= sprintf("  %-14s%s\n", $name, explode("\n", self::command($name)->help())[2]);
        }
        return "$text\nEach command takes --help. Exit status: 0, 1 for bad input or a leak, 2 for wrong usage.";
    }

    private static function show(string $text): int
    {
        echo $text, "\n";
        return 0;
    }
}
