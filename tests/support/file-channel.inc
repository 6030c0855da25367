<?php

use TaskPool\{ClosedException, TimeoutException};

require_once __DIR__ . '/helpers.inc';

/**
 * A Channel cannot cross to a served pool. A test that only uses one to keep in step with its tasks gets this in its
 * place when it runs against a connected pool. It ignores a capacity, and is a file to which values are added.
 */
final class FileChannel implements IteratorAggregate, Countable
{
    private string $path;
    /** The values before this offset have been received. */
    private int $offset = 0;

    public function __construct()
    {
        static $folder;
        $this->path = tempnam($folder ??= temporary_folder(), 'channel');
    }

    public function send(mixed $value)
    {
        if ($this->isClosed()) {
            throw new ClosedException('The channel is closed');
        }
        file_put_contents($this->path, base64_encode(serialize($value)) . "\n", FILE_APPEND | LOCK_EX);
    }

    public function recv(?float $timeout = null)
    {
        for ($deadline = microtime(true) + ($timeout ?? INF);; usleep(500)) {
            $wasClosed = $this->isClosed();
            foreach ($this->unclaimed() as $offset => $line) {
                // Only one receiver can make the link.
                if (@link($this->path, "$this->path.$offset")) {
                    $this->offset = $offset;
                    return unserialize(base64_decode($line));
                }
            }
            if ($wasClosed) {
                throw new ClosedException('The channel is closed');
            }
            if (microtime(true) >= $deadline) {
                throw new TimeoutException('Nothing was received');
            }
        }
    }

    public function close()
    {
        touch("$this->path.closed");
    }

    public function isClosed()
    {
        return file_exists("$this->path.closed");
    }

    public function count(): int
    {
        return iterator_count($this->unclaimed());
    }

    public function getIterator(): Generator
    {
        while (true) {
            try {
                $value = $this->recv();
            } catch (ClosedException) {
                return;
            }
            yield $value;
        }
    }

    private function unclaimed()
    {
        $file = fopen($this->path, 'r');
        fseek($file, $this->offset);
        for ($offset = $this->offset; str_ends_with($line = (string) fgets($file), "\n"); $offset += strlen($line)) {
            if (!file_exists("$this->path.$offset")) {
                yield $offset => $line;
            }
        }
    }
}
