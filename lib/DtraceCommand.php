<?php

declare(strict_types=1);

namespace TaskPool\Cli;

use TaskPool\ParseException;
use TaskPool\Profile;

final class DtraceCommand implements Command
{
    public function help(): string
    {
        return <<<'TEXT'
            Usage: taskpool dtrace2pprof [OPTION...] [FILE]

            Converts DTrace's stacks, from FILE or stdin, to a profile.

              --output FILE          where to write; - is stdout (default: profile.pb.gz, or profile.folded)
              --format pprof|folded  (default: pprof)
              --snapshots sum|last   add up a stack's repeated counts, or keep its last (default: sum)
            TEXT;
    }

    public function run(array $words): int
    {
        $arguments = new Arguments($words, ['output', 'format', 'snapshots']);
        $path = $arguments->operands([], optional: 1)[0] ?? '-';
        $folded = $arguments->choice('format', 'pprof', 'folded') === 'folded';
        $lastSnapshot = $arguments->choice('snapshots', 'sum', 'last') === 'last';
        Application::needExtension();
        ini_set('memory_limit', '-1');

        $output = OutputFile::forProfile($arguments, $folded);
        $profile = self::read($path, $lastSnapshot);
        $output->write($folded ? $profile->toFolded() : $profile->toPprof());
        return 0;
    }

    private static function read(string $path, bool $lastSnapshot): Profile
    {
        $input = Files::open($path);
        // PHP would print a warning to stdout, where the profile may be going.
        set_error_handler(static fn (int $level, string $message) => Terminal::warn($message));
        try {
            return Profile::fromDtrace($input, $lastSnapshot);
        } catch (ParseException $exception) {
            throw CommandError::input($exception->getMessage());
        } finally {
            restore_error_handler();
        }
    }
}
