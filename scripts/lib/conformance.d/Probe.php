<?php

declare(strict_types=1);

namespace Conformance;

use TaskPool\Pool;
use TaskPool\WorkerError;

/**
 * Loaded ahead of every entry script. Records that the closure was reached and how it ended, in the same words for a
 * direct call and a task. The record is a file, out of reach of the test's output buffers.
 */
final class Probe
{
    private const FATAL = E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR | E_RECOVERABLE_ERROR;

    public static \Closure $body;
    private static bool $begun = false;
    private static bool $ended = false;

    /**
     * Runs $body as a task and returns false, or returns true for the entry script to call it. Before a direct call
     * it makes no object, resource or garbage, since tests print their numbers.
     */
    public static function begin(): bool
    {
        if (self::$begun) {
            self::record('reentered');
            exit;
        }
        self::$begun = true;
        touch(getenv('CONFORMANCE_RECORD'));
        if (getenv('CONFORMANCE_MODE') === 'direct') {
            register_shutdown_function(self::class . '::recordSuddenEnd');
            return true;
        }
        $pool = new Pool(workers: 1);
        try {
            $pool->submit(self::$body)->await();
            self::returned();
        } catch (WorkerError $error) {
            self::record('stopped: ' . preg_replace('/ \[task: [^\n]*\]\z/', '', $error->getMessage()));
        } catch (\Throwable $thrown) {
            self::threw($thrown);
        }
        $pool->close();
        return false;
    }

    public static function returned(): void
    {
        self::$ended = true;
        self::record('returned');
    }

    public static function threw(\Throwable $thrown): void
    {
        self::$ended = true;
        for ($seen = []; $thrown !== null && !in_array($thrown, $seen, true); $thrown = $thrown->getPrevious()) {
            $seen[] = $thrown;
            $class = explode("\0", $thrown::class)[0];
            $code = json_encode($thrown->getCode());
            try {
                $message = $thrown->getMessage();
            } catch (\Error $error) {
                // A subclass can store a value that is no string.
                $message = $error->getMessage();
            }
            self::record("threw $class($code): $message in {$thrown->getFile()}:{$thrown->getLine()}");
        }
    }

    public static function recordSuddenEnd(): void
    {
        if (self::$ended) {
            return;
        }
        $error = error_get_last();
        if ($error !== null && $error['type'] & self::FATAL) {
            self::record("stopped: Fatal error: $error[message] in $error[file] on line $error[line]");
        } else {
            self::record('stopped: exit');
        }
    }

    private static function record(string $line): void
    {
        file_put_contents(getenv('CONFORMANCE_RECORD'), "$line\n", FILE_APPEND);
    }
}
