<?php

require_once __DIR__ . '/../support/helpers.inc';

/** A process of the test's own, with its stdout and stderr on one pipe. It does not outlive this object. */
final class Child
{
    public readonly int $pid;
    private $process;
    private $output;

    public function __construct(string|array $command)
    {
        $this->process = proc_open($command, [['file', '/dev/null', 'r'], ['pipe', 'w'], ['redirect', 1]], $pipes);
        $this->output = $pipes[1];
        $this->pid = proc_get_status($this->process)['pid'];
    }

    /** Runs the test's own file again, with arguments. */
    public static function ofThisTest(string ...$arguments)
    {
        $test = get_included_files()[0];
        return new self(php_command('-d', 'display_errors=1', '-d', 'log_errors=0', $test, ...$arguments));
    }

    /** The next line, or null at the end. */
    public function line()
    {
        $streams = [$this->output];
        if (!stream_select($streams, $none, $none, 30)) {
            throw new RuntimeException('The child hangs');
        }
        $line = fgets($this->output);
        return $line === false ? null : rtrim($line);
    }

    public function signal(int $signal)
    {
        proc_terminate($this->process, $signal);
    }

    /** The rest of the output without stack traces, and the exit status, on one line. */
    public function finish()
    {
        for ($lines = []; ($line = $this->line()) !== null;) {
            $lines[] = $line;
        }
        $lines = preg_grep('/^($|#\d|Stack trace|  thrown in)/', $lines, PREG_GREP_INVERT);
        return implode(' | ', [...$lines, 'status ' . proc_close($this->process)]);
    }

    public function __destruct()
    {
        if (is_resource($this->process)) {
            $this->signal(9);
            proc_close($this->process);
        }
    }
}

/** Runs each script in a process of its own, all at once, and prints how they ended. */
function run_each(array $scripts)
{
    if (isset($_SERVER['argv'][1])) {
        $scripts[$_SERVER['argv'][1]]();
        return;
    }
    $names = array_keys($scripts);
    foreach (array_map(Child::ofThisTest(...), $names) as $index => $child) {
        echo $names[$index], ': ', $child->finish(), "\n";
    }
}
