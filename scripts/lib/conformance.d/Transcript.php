<?php

declare(strict_types=1);

namespace Conformance;

/** The text that is compared for a run. Every normalisation is here, and is listed in docs/conformance.md. */
final class Transcript
{
    /** @param int $callLine The line of $script on which it calls the closure directly. */
    public static function of(Run $run, string $script, int $callLine): string
    {
        $output = $run->output;
        $record = $run->record;
        $status = $run->status;
        // The message and status that end a script are, for a task, in its WorkerError.
        if (preg_match('/^stopped: Fatal error: (.*)\n\z/ms', $record, $fatal)) {
            $output = preg_replace('/\n(Fatal|Parse|Recoverable fatal) error: ' . preg_quote($fatal[1], '/')
                . '\n/', '', $output, 1);
            $status = 0;
        } elseif (str_ends_with($record, "stopped: exit\n")) {
            $record = rtrim($record) . "($status) was called\n";
            $status = 0;
        }
        $text = "$output\n-- stderr\n$run->errors-- record\n$record-- status $status\n";
        $text = preg_replace('/\(tried to allocate \d+ bytes\)/', '(tried to allocate more)', $text);
        $text = self::withoutCallSite($text, preg_quote($script, '/'), $callLine);
        $text = self::renumbered($text, '/(\bobject\([^\n]*?\)#|\bObject [\w\\\\]+#)(\d+)/');
        return self::renumbered($text, '/(\bresource\(|Resource id #|Resource ID#)(\d+)/');
    }

    /** Nothing in PHP calls a task, so the closure's own frame has no file and line. */
    private static function withoutCallSite(string $text, string $file, int $line): string
    {
        $printed = "/$file\\($line\\): /";
        $printR = "/^ +\\[file\\] => $file\\n +\\[line\\] => $line\\n/m";
        $varDump = "/array\\((\\d+)\\) \\{\\n +\\[\"file\"\\]=>\\n +string\\(\\d+\\) \"$file\"\\n"
            . " +\\[\"line\"\\]=>\\n +int\\($line\\)\\n/";
        $varExport = "/^ +'file' => '$file',\\n +'line' => $line,\\n/m";
        $traceLength = '/\bstring\(\d+\)(?= "[^"]*\nStack trace:\n)/';
        $text = preg_replace($printed, '[internal function]: ', $text);
        $text = preg_replace([$printR, $varExport, $traceLength], ['', '', 'string'], $text);
        return preg_replace_callback($varDump, fn (array $frame): string => 'array(' . $frame[1] - 2 . ") {\n", $text);
    }

    /** Numbers ids in order of appearance, so that which of them are the same is still compared. */
    private static function renumbered(string $text, string $pattern): string
    {
        $numbers = [];
        return preg_replace_callback($pattern, function (array $match) use (&$numbers): string {
            return $match[1] . ($numbers[$match[2]] ??= count($numbers) + 1);
        }, $text);
    }
}
