<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** On a Unix socket it speaks the one exchange of src/remote/envelope.h that needs no extension, and no equal build. */
final class StatusCommand implements Command
{
    private const MARK = 'TPL1';
    private const STATUS = 1;
    private const REPORT = 2;
    private const REFUSAL = 3;
    private const TIMEOUT = 5;

    public function help(): string
    {
        return <<<'TEXT'
            Usage: taskpool status [--prometheus] ADDRESS

            Prints the workers, queue and clients of a served pool.

            For a Redis ADDRESS it sums up the queue's servers, and lists them. It needs no secret.

              --prometheus   print its metrics in Prometheus's text format instead
            TEXT;
    }

    public function run(array $words): int
    {
        $others = array_values(array_diff($words, ['--prometheus']));
        [$address] = (new Arguments($others))->operands(['ADDRESS']);
        if (RedisAccess::isRedis($address)) {
            $status = new RedisStatus(RedisAccess::withPassword($address));
            echo $others !== $words
                ? $status->prometheus()
                : implode("\n", array_map(Terminal::safe(...), $status->lines())) . "\n";
            return 0;
        }
        if (!str_starts_with($address, 'unix:///')) {
            throw CommandError::usage('ADDRESS must be like unix:///run/app/pool.sock or redis://host?queue=app');
        }
        $report = self::ask(explode('?', $address)[0], $others !== $words);
        if ($others !== $words) {
            echo $report;
            return 0;
        }
        foreach ((array) json_decode($report, true) as $name => $value) {
            echo Terminal::safe(sprintf('%-11s%s', "$name:", $value)), "\n";
        }
        return 0;
    }

    private static function ask(string $address, bool $forPrometheus): string
    {
        $socket = @stream_socket_client($address, $code, $reason, self::TIMEOUT)
            ?: throw CommandError::input("cannot connect to $address: $reason");
        stream_set_timeout($socket, self::TIMEOUT);
        @fwrite($socket, self::MARK . pack('VCC', 2, self::STATUS, (int) $forPrometheus));
        // The frame's size, the envelope's kind, and a varint come before the text.
        $pattern = '/^' . self::MARK . '.{4}(.)[\x80-\xff]*[\x00-\x7f]/s';
        $frame = (string) @stream_get_contents($socket);
        $kind = preg_match($pattern, $frame, $start) ? ord($start[1]) : null;
        $text = substr($frame, strlen($start[0] ?? ''));
        return match ($kind) {
            self::REPORT => $text,
            self::REFUSAL => throw CommandError::input("the server at $address refused: $text"),
            default => throw CommandError::input("no taskpool server answers at $address"),
        };
    }
}
