<?php

declare(strict_types=1);

namespace Conformance;

/** What one PHP process did. */
final class Run
{
    private const TIME_LIMIT = 120;
    private const SIGKILL = 9;

    private function __construct(
        public readonly string $output,
        public readonly string $errors,
        /** What the Probe wrote; empty if the closure was not reached. */
        public readonly string $record,
        public readonly int $status,
        public readonly ?string $crash,
    ) {
    }

    /** @param list<string> $options PHP's command-line options. @param array<string, string> $environment */
    public static function script(string $script, array $options, array $environment, string $input = ''): self
    {
        file_put_contents("$script.in", $input);
        if (file_exists("$script.record")) {
            unlink("$script.record");
        }
        $process = proc_open(
            [PHP_BINARY, ...$options, '-f', $script],
            [['file', "$script.in", 'r'], ['file', "$script.out", 'w'], ['file', "$script.err", 'w']],
            $pipes,
            dirname($script),
            $environment + ['CONFORMANCE_RECORD' => "$script.record", 'TEST_PHP_EXECUTABLE' => PHP_BINARY] + getenv(),
        );
        $deadline = time() + self::TIME_LIMIT;
        while (($state = proc_get_status($process))['running'] && time() < $deadline) {
            usleep(2000);
        }
        if ($state['running']) {
            proc_terminate($process, self::SIGKILL);
        }
        proc_close($process);

        $errors = file_get_contents("$script.err");
        $record = file_exists("$script.record") ? "reached\n" . file_get_contents("$script.record") : '';
        return new self(file_get_contents("$script.out"), $errors, $record, $state['exitcode'], match (true) {
            $state['running'] => 'no end after ' . self::TIME_LIMIT . ' s',
            $state['signaled'] => "signal $state[termsig]",
            preg_match('/Sanitizer|: runtime error: /', $errors) === 1 => "a sanitizer's report",
            preg_match('/^stopped: (?!Fatal error: ).*(process|signal)/m', $record) === 1 => 'the worker process died',
            default => null,
        });
    }
}
