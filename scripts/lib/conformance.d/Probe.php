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
    private static bool $ended = false;

    /** Runs $body as a task and returns false, or returns true for the entry script to call it. */
    public static function begin(\Closure $body): bool
    {
        self::$body = $body;
        self::record('reached');
        if (getenv('CONFORMANCE_MODE') === 'direct') {
            register_shutdown_function(self::recordSuddenEnd(...));
            return true;
        }
        $pool = new Pool(workers: 1);
        try {
            $pool->submit($body)->await();
            self::returned();
        } catch (WorkerError $error) {
            self::record('stopped: ' . $error->getMessage());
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
            self::record("threw $class($code): {$thrown->getMessage()} in {$thrown->getFile()}:{$thrown->getLine()}");
        }
    }

    private static function recordSuddenEnd(): void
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
