<?php

require_once __DIR__ . '/../endings/child.inc';

/** `taskpool serve` on a socket of its own. */
final class Server
{
    public readonly string $folder;
    public readonly string $address;
    public Child $process;

    /** $pool is a number of workers, or the arguments of `new Pool()` as code. */
    public function __construct(private int|string $pool = 2)
    {
        $this->folder = temporary_folder();
        $this->address = "unix://$this->folder/pool.sock";
        file_put_contents("$this->folder/pool.php", "<?php return new TaskPool\\Pool($pool);");
        $this->start();
    }

    public function start()
    {
        $this->process = is_int($this->pool)
            ? taskpool('serve', '--workers', (string) $this->pool, $this->address)
            : taskpool('serve', $this->address, "$this->folder/pool.php");
        wait_until(fn () => @stream_socket_client($this->address));
    }

    public function command(string ...$words)
    {
        return taskpool(...[...$words, $this->address]);
    }

    /** Runs a script in which $pool is connected. */
    public function client(string $code)
    {
        $file = tempnam($this->folder, 'client');
        file_put_contents($file, "<?php \$pool = TaskPool\\Pool::connect('$this->address'); $code");
        return new Child(php_command('-d', 'display_errors=0', '-d', 'log_errors=0', $file));
    }

    /** A number that `taskpool status` prints. */
    public function status(string $name)
    {
        preg_match("/$name: +(\d+)/", $this->command('status')->finish(), $match);
        return (int) $match[1];
    }

    public function stop()
    {
        $this->process->signal(15);
        return $this->process->finish();
    }
}

function taskpool(string ...$words)
{
    return new Child(php_command(__DIR__ . '/../../bin/taskpool', ...$words));
}

function wait_for_file(string $path)
{
    for (; !file_exists($path); usleep(1000)) {
        clearstatcache();
    }
    return 'found';
}
