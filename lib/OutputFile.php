<?php

declare(strict_types=1);

namespace TaskPool\Cli;

/** Where a profile goes. A regular file is replaced whole or not at all; a pipe or a device is written to. */
final class OutputFile
{
    private const MOST_LINKS = 40;

    /** Absolute, with links resolved; or a php:// stream. */
    public readonly string $target;
    private readonly bool $replaceable;

    /** Refuses a path that cannot be written now, before the work whose result would be lost. */
    public function __construct(private readonly string $path)
    {
        $descriptor = Files::descriptor($path === '-' ? '/dev/stdout' : $path);
        $this->target = $descriptor ?? $this->resolve();
        $exists = file_exists($this->target);
        $this->replaceable = $descriptor === null && (!$exists || is_file($this->target));
        if (is_dir($this->target)) {
            throw $this->refusal('it is a directory');
        }
        if (($exists && !is_writable($this->target)) || ($this->replaceable && !is_writable(dirname($this->target)))) {
            throw $this->refusal('permission denied');
        }
    }

    public static function forProfile(Arguments $arguments, bool $folded): self
    {
        return new self($arguments->text('output') ?? ($folded ? 'profile.folded' : 'profile.pb.gz'));
    }

    public function write(string $bytes): void
    {
        if (!$this->replaceable) {
            $this->writeTo($this->target, 'wb', $bytes);
            return;
        }
        $temporary = dirname($this->target) . '/.taskpool-' . bin2hex(random_bytes(6));
        try {
            $this->writeTo($temporary, 'xb', $bytes);
            $this->check(@rename($temporary, $this->target));
        } finally {
            @unlink($temporary);
        }
    }

    private function writeTo(string $path, string $mode, string $bytes): void
    {
        $stream = @fopen($path, $mode);
        $this->check($stream !== false);
        if ($this->replaceable && is_file($this->target)) {
            @chmod($path, fileperms($this->target) & 0777);
        }
        $this->check(@fwrite($stream, $bytes) === strlen($bytes) && @fclose($stream));
    }

    /** realpath() alone gives up on a file, or a link's target, that does not exist yet. */
    private function resolve(): string
    {
        $path = $this->path;
        for ($links = 0; is_link($path); $links++) {
            $next = $links < self::MOST_LINKS ? readlink($path) : throw $this->refusal('too many links');
            $path = str_starts_with($next, '/') ? $next : dirname($path) . "/$next";
        }
        $directory = str_ends_with($path, '/') ? $path : dirname($path);
        return is_dir($directory)
            ? realpath($path) ?: realpath($directory) . '/' . basename($path)
            : throw $this->refusal('no such directory');
    }

    private function check(bool $succeeded): void
    {
        if (!$succeeded) {
            throw CommandError::system("cannot write '$this->path'");
        }
    }

    private function refusal(string $reason): CommandError
    {
        return CommandError::input("cannot write '$this->path': $reason");
    }
}
