<?php

declare(strict_types=1);

namespace Conformance;

/** One .phpt file, run both ways. Its expected output plays no part: the direct call is the reference. */
final class Test
{
    /** @var array<string, string> */
    private array $sections = [];
    /** @var array<string, string> */
    private array $environment = [];
    private readonly string $script;

    /** @param list<string> $options PHP's command-line options. */
    private function __construct(string $path, private array $options)
    {
        $this->script = substr($path, 0, -strlen('.phpt')) . '.php';
        $parts = preg_split('/^--([A-Z_]+)--[^\n]*\n/m', file_get_contents($path), flags: PREG_SPLIT_DELIM_CAPTURE);
        foreach (array_chunk(array_slice($parts, 1), 2) as [$name, $text]) {
            $this->sections[$name] = $text;
        }
        if (isset($this->sections['FILE_EXTERNAL'])) {
            $this->sections['FILE'] = file_get_contents(dirname($path) . '/' . trim($this->sections['FILE_EXTERNAL']));
        }
        foreach ($this->settings('INI') as $name => $value) {
            array_push($this->options, '-d', "$name=" . str_replace('{PWD}', dirname($path), $value));
        }
        $this->environment = $this->settings('ENV');
    }

    /** @param list<string> $options @return array{Verdict, string} The verdict and its explanation. */
    public static function judge(string $path, array $options): array
    {
        try {
            return (new self($path, $options))->compare();
        } catch (Excluded $excluded) {
            return [Verdict::Excluded, $excluded->getMessage()];
        }
    }

    private function compare(): array
    {
        $this->checkRequirements();
        $source = Wrapper::wrap($this->sections['FILE']);
        file_put_contents($this->script, $source);
        $callLine = substr_count(strstr($source, Wrapper::CALL, before_needle: true), "\n") + 1;
        $transcript = fn (Run $run): string => Transcript::of($run, $this->script, $callLine);

        $direct = $this->run('direct');
        if ($direct->crash !== null) {
            throw new Excluded('the direct call crashes');
        }
        if ($direct->record === '') {
            throw new Excluded('it fails to compile or to declare, before the closure');
        }
        if (str_starts_with($direct->record, "reached\nreentered\n")) {
            throw new Excluded('it includes itself, and so the wrapping');
        }
        $task = $this->run('task');
        // A worker thread cannot install the handler, so the test's own SIGUSR1 or SIGTERM ends the process.
        if (in_array($task->crash, ['signal 10', 'signal 15'], true) && str_contains($source, 'posix_kill(')) {
            return [Verdict::Differs, "it ended by the $task->crash that it sent itself"];
        }
        if ($task->crash !== null) {
            return [Verdict::Crashes, substr("$task->crash\n$task->record$task->errors", 0, 2000)];
        }
        if ($transcript($task) === $transcript($direct)) {
            return [Verdict::Agrees, ''];
        }
        if ($transcript($this->run('direct')) !== $transcript($direct)) {
            throw new Excluded('two direct calls disagree');
        }
        return [Verdict::Differs, $this->difference($transcript($direct), $transcript($task))];
    }

    private function checkRequirements(): void
    {
        // These would call the Probe's own methods, and functions that open sockets and write to the system log.
        if (str_starts_with(basename($this->script), 'arginfo_zpp_mismatch')) {
            throw new Excluded('it calls every function and method there is');
        }
        $extensions = preg_split('/\s+/', $this->sections['EXTENSIONS'] ?? '', flags: PREG_SPLIT_NO_EMPTY);
        $loaded = fn (string $name): bool => extension_loaded($name === 'opcache' ? 'Zend OPcache' : $name);
        if (array_filter($extensions, $loaded) !== $extensions) {
            throw new Excluded('it needs an extension that this PHP lacks');
        }
        if (isset($this->sections['SKIPIF'])) {
            file_put_contents("$this->script.skip", $this->sections['SKIPIF']);
            if (preg_match('/^\s*skip/i', Run::script("$this->script.skip", $this->options, [])->output)) {
                throw new Excluded('its SKIPIF section skips it');
            }
        }
    }

    /** @return array<string, string> */
    private function settings(string $section): array
    {
        preg_match_all('/^\s*([\w.]+)[ \t]*=[ \t]*(.*?)[ \t\r]*$/m', $this->sections[$section] ?? '', $lines);
        return array_combine($lines[1], $lines[2]);
    }

    private function run(string $mode): Run
    {
        $options = [...$this->options, '-d', 'auto_prepend_file=' . __DIR__ . '/Probe.php'];
        $environment = ['CONFORMANCE_MODE' => $mode] + $this->environment;
        return Run::script($this->script, $options, $environment, $this->sections['STDIN'] ?? '');
    }

    private function difference(string $direct, string $task): string
    {
        file_put_contents("$this->script.direct", $direct);
        file_put_contents("$this->script.task", $task);
        $file = escapeshellarg($this->script);
        exec("diff --text --unified=0 $file.direct $file.task", $lines);
        $changes = array_slice(preg_grep('/^[-+]/', array_slice($lines, 2)), 0, 12);
        return implode("\n", array_map(fn (string $line): string => substr($line, 0, 240), $changes));
    }
}
