<?php

require_once __DIR__ . '/../endings/child.inc';

const SECRET = 'a secret of at least thirty-two bytes';

/** REDIS_SERVER names another program, such as valkey-server. */
function redis_program()
{
    return getenv('REDIS_SERVER') ?: 'redis-server';
}

function is_built(string $feature)
{
    ob_start();
    (new ReflectionExtension('taskpool'))->info();
    return str_contains(ob_get_clean(), $feature);
}

function skip_without_redis()
{
    if (!is_built('hiredis')) {
        die('skip built without hiredis');
    }
    if (!exec('command -v ' . escapeshellarg(redis_program()))) {
        die('skip ' . redis_program() . ' is not installed');
    }
}

function free_port()
{
    return (int) substr(strrchr(stream_socket_get_name(stream_socket_server('tcp://127.0.0.1:0'), false), ':'), 1);
}

/** A Redis of the test's own, and the servers and clients of a queue in it. */
final class Queue
{
    public readonly string $folder;
    public readonly int $port;
    public string $address;
    public Child $redis;
    private $socket;

    public function __construct(string $options = '', private array $settings = [])
    {
        $this->folder = temporary_folder();
        $this->port = free_port();
        $this->address = "redis://127.0.0.1:$this->port?queue=test$options";
        $this->start();
    }

    /** Starts Redis, after killing the one before. */
    public function start()
    {
        unset($this->redis);
        $this->redis = new Child([
            redis_program(), '--port', $this->port, '--bind', '127.0.0.1', '--dir', $this->folder, '--save', '',
            '--unixsocket', "$this->folder/redis.sock", '--logfile', 'log', '--hz', '100', ...$this->settings,
        ]);
        $this->open();
    }

    /** Opens the socket for call(). */
    public function open()
    {
        wait_until(fn () => $this->socket = @stream_socket_client("unix://$this->folder/redis.sock"));
    }

    /** Runs a command in Redis. */
    public function call(string|int ...$words)
    {
        $lines = array_map(fn ($word) => '$' . strlen($word) . "\r\n$word\r\n", $words);
        fwrite($this->socket, '*' . count($words) . "\r\n" . implode('', $lines));
        return $this->reply();
    }

    private function reply()
    {
        $line = rtrim(fgets($this->socket));
        $size = (int) substr($line, 1);
        return match ($line[0]) {
            '*' => $size > 0 ? array_map($this->reply(...), range(1, $size)) : [],
            '$' => $size < 0 ? null : substr(stream_get_contents($this->socket, $size + 2), 0, -2),
            ':' => $size,
            default => $line,
        };
    }

    /** $launcher is a command that runs its arguments. */
    public function command(array $words, array $environment = [], string $launcher = '')
    {
        $prefix = '';
        foreach ($environment as $name => $value) {
            $prefix .= "$name=" . escapeshellarg($value) . ' ';
        }
        $command = php_command(__DIR__ . '/../../bin/taskpool', ...$words);
        return new Child($prefix . substr_replace($command, "$launcher ", strlen('exec '), 0));
    }

    /** Starts a server, and waits until it has joined. */
    public function serve(int $workers = 1, string $secret = SECRET)
    {
        $server = $this->command(['serve', '--workers', $workers, $this->address], ['TASKPOOL_SECRET' => $secret]);
        wait_until(fn () => in_array($server->pid, array_column($this->status()['servers'], 'pid')));
        return $server;
    }

    public function status()
    {
        return json_decode(TaskPool\redis_status($this->address), true);
    }

    public function connect(float $timeout = 20)
    {
        return TaskPool\Pool::connect($this->address, SECRET, $timeout);
    }

    /** Runs a script in which $pool is connected. */
    public function client(string $code)
    {
        $file = tempnam($this->folder, 'client');
        file_put_contents($file, "<?php \$pool = TaskPool\\Pool::connect('$this->address', '" . SECRET . "'); $code");
        return new Child(php_command('-d', 'display_errors=0', '-d', 'log_errors=0', $file));
    }

    /** A task that adds its process's id to the file with this name, and then waits until the test releases that. */
    public function blocker(string $name)
    {
        $path = "$this->folder/$name";
        return function () use ($path) {
            file_put_contents($path, getmypid() . "\n", FILE_APPEND);
            try {
                for (; !file_exists("$path.released"); usleep(1000)) {
                    clearstatcache();
                }
            } finally {
                touch("$path.ended");
            }
            return 'released';
        };
    }

    /** Waits until a file has at least so many lines, and returns how many it has. */
    public function runs(string $name, int $least = 1)
    {
        wait_until(function () use ($name, $least, &$count) {
            return ($count = count(@file("$this->folder/$name") ?: [])) >= $least;
        });
        return $count;
    }

    public function release(string $name)
    {
        touch("$this->folder/$name.released");
    }
}
