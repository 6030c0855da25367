<?php

require_once __DIR__ . '/../endings/child.inc';

/** `taskpool serve` on a socket of its own. */
final class Server
{
    public readonly string $folder;
    public readonly string $address;
    public Child $process;

    public function __construct(private int $workers = 2)
    {
        $this->folder = temporary_folder();
        $this->address = "unix://$this->folder/pool.sock";
        $this->start();
    }

    public function start()
    {
        $this->process = $this->command('serve', '--workers', (string) $this->workers);
        wait_until(fn () => @stream_socket_client($this->address));
    }

    public function command(string ...$words)
    {
        return new Child(php_command(__DIR__ . '/../../bin/taskpool', ...[...$words, $this->address]));
    }

    /** Runs a script in which $pool is connected. */
    public function client(string $code)
    {
        $file = tempnam($this->folder, 'client');
        file_put_contents($file, "<?php \$pool = TaskPool\\Pool::connect('$this->address'); $code");
        return new Child(php_command('-d', 'display_errors=0', '-d', 'log_errors=0', $file));
    }

    public function stop()
    {
        $this->process->signal(15);
        return $this->process->finish();
    }
}

function wait_for_file(string $path)
{
    for (; !file_exists($path); usleep(1000)) {
        clearstatcache();
    }
    return 'found';
}
