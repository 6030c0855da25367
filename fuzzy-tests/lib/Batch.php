<?php

declare(strict_types=1);

namespace TaskPool\Fuzz;

/** A child PHP that runs programs in turn, under a watchdog, up to the first that fails. */
final class Batch
{
    /** What the child prints before each program and after the last. Any other output is a failure. */
    private const MARK = "\x1e";
    private const SIGKILL = 9;

    /** How many programs have passed. */
    public int $passed = 0;
    /** What went wrong in the program after those, or with the last one, as PHP ended. */
    public ?string $failure = null;
    public bool $hung = false;

    /** @var resource */
    private $process;
    /** @var resource */
    private $pipe;
    private string $output = '';
    private float $deadline;
    private readonly string $folder;

    /** @param non-empty-list<Program> $programs */
    public function __construct(
        public readonly array $programs,
        private readonly int $repeat,
        private readonly int $watchdog,
    ) {
        $this->folder = sys_get_temp_dir() . '/taskpool-fuzz-' . bin2hex(random_bytes(6));
        mkdir($this->folder, 0700);
        $command = [...self::php(), __DIR__ . '/../child.php', (string) $repeat, (string) (2 * $watchdog + 10)];
        foreach ($programs as $index => $program) {
            file_put_contents($command[] = "$this->folder/$index.php", $program->script());
        }
        $this->process = proc_open($command, [['null'], ['pipe', 'w'], ['redirect', 1]], $pipes);
        $this->pipe = $pipes[1];
        stream_set_blocking($this->pipe, false);
        $this->deadline = self::now() + $watchdog;
    }

    public function __destruct()
    {
        if (is_resource($this->process)) {
            proc_terminate($this->process, self::SIGKILL);
            proc_close($this->process);
        }
        array_map(unlink(...), glob("$this->folder/*.php"));
        rmdir($this->folder);
    }

    public static function now(): float
    {
        return hrtime(true) / 1e9;
    }

    /**
     * Waits until one of the batches has ended, and returns its key.
     * @param non-empty-array<Batch> $batches
     */
    public static function next(array $batches): int
    {
        while (true) {
            $pipes = array_map(static fn (self $batch): mixed => $batch->pipe, $batches);
            $none = null;
            stream_select($pipes, $none, $none, 0, 200_000);
            foreach ($batches as $key => $batch) {
                if ($batch->hasEnded()) {
                    return $key;
                }
            }
        }
    }

    private function hasEnded(): bool
    {
        $news = stream_get_contents($this->pipe);
        $this->output .= $news;
        if (str_contains($news, self::MARK)) {
            $this->deadline = self::now() + $this->watchdog;
        }
        $status = proc_get_status($this->process);
        while ($status['running'] && feof($this->pipe) && self::now() < $this->deadline) {
            usleep(1000);
            $status = proc_get_status($this->process);
        }
        if ($status['running'] && self::now() < $this->deadline) {
            return false;
        }
        $this->output .= stream_get_contents($this->pipe);
        $this->hung = $status['running'];
        $this->judge(match (true) {
            $this->hung => "Hung: no progress in $this->watchdog s",
            $status['signaled'] => "Crashed with signal {$status['termsig']}",
            $status['exitcode'] !== 0 => "Ended with status {$status['exitcode']}",
            default => '',
        });
        if ($this->hung) {
            proc_terminate($this->process, self::SIGKILL);
        }
        proc_close($this->process);
        return true;
    }

    private function judge(string $ending): void
    {
        $marks = strspn($this->output, self::MARK);
        $count = count($this->programs);
        $runs = $count * $this->repeat;
        if ($ending === '' && $this->output === str_repeat(self::MARK, $runs + 1)) {
            $this->passed = $count;
            return;
        }
        $this->passed = min(intdiv(max($marks - 1, 0), $this->repeat), $count - 1);
        $text = substr(str_replace(self::MARK, '', $this->output), 0, 6000);
        $this->failure = trim(($marks > $runs ? "As PHP ended:\n" : '') . trim($text) . "\n$ending") ?: 'Ended early';
    }

    /** @return list<string> */
    private static function php(): array
    {
        $settings = ['taskpool.backend=' . (getenv('BACKEND') ?: 'auto'), 'display_errors=1', 'error_reporting=-1'];
        if (getenv('OPCACHE')) {
            array_push($settings, 'opcache.enable_cli=1', 'opcache.file_update_protection=0');
        }
        if (getenv('OPCACHE') === 'jit') {
            array_push($settings, 'opcache.jit=tracing', 'opcache.jit_buffer_size=32M', 'opcache.jit_hot_loop=4');
        }
        return [__DIR__ . '/../../scripts/php', ...array_map(static fn (string $ini): string => "-d$ini", $settings)];
    }
}
