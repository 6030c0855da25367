<?php

/**
 * `scripts/test connected` runs copies of the tests in which `new Pool()` is connected_pool(). That starts a server
 * whose pool has the same options, and connects to it.
 *
 * The server is this file in a new process, and has only the test's helpers. It is a fork of the test if an option is a
 * closure, or if tests/connected.txt says that it needs the test's own constants and classes.
 */

use TaskPool\{ConnectionException, Pool};

require_once __DIR__ . '/file-channel.inc';

final class TestServers
{
    private static array $processes = [];
    private static array $pids = [];

    /** Returns the server's address. */
    public static function start(array $options)
    {
        static $folder;
        if (!$folder) {
            $folder = temporary_folder();
            // A function that is registered during the shutdown runs after the test's own.
            register_shutdown_function(register_shutdown_function(...), self::stop(...), getmypid());
        }
        $name = basename($folder) . '-' . count(self::$pids);
        $address = str_replace('NAME', $name, getenv('SERVED_ADDRESS') ?: "unix://$folder/NAME.sock");
        self::$pids[] = self::mustFork($options) ? self::fork($address, $options) : self::spawn($address, $options);
        return $address;
    }

    public static function serve(string $address, array $options, array $helpers = [])
    {
        // A test that is killed leaves its servers behind, and the alarm ends those.
        pcntl_signal(SIGALRM, SIG_DFL);
        pcntl_alarm(60);
        foreach ($helpers as $helper) {
            require_once $helper;
        }
        (new Pool(...$options))->serve($address, getenv('SERVED_SECRET') ?: null);
    }

    private static function mustFork(array $options)
    {
        $test = $_SERVER['SCRIPT_FILENAME'];
        $line = basename(dirname($test)) . '/' . basename($test, '.php') . ' forked';
        return array_filter($options, fn ($option) => $option instanceof Closure)
            || in_array($line, file(__DIR__ . '/../connected.txt', FILE_IGNORE_NEW_LINES), true);
    }

    private static function fork(string $address, array $options)
    {
        if ($pid = pcntl_fork()) {
            return $pid;
        }
        try {
            self::serve($address, $options);
        } catch (Throwable $error) {
            echo $error;
        }
        posix_kill(getmypid(), SIGKILL);
    }

    private static function spawn(string $address, array $options)
    {
        $helpers = preg_grep('/\.inc$|autoload\.php$/', get_included_files());
        $command = php_command(__FILE__, base64_encode(serialize([$address, $options, $helpers])));
        self::$processes[] = $process = proc_open($command, [], $pipes);
        return proc_get_status($process)['pid'];
    }

    private static function stop(int $owner)
    {
        foreach ($owner === getmypid() ? self::$pids : [] as $pid) {
            posix_kill($pid, SIGKILL);
        }
    }
}

function connected_pool(mixed ...$arguments)
{
    // Nothing would stop a server that a task had started, and the test's output would stay open for as long.
    if (TaskPool\worker_id() !== null) {
        return new Pool(...$arguments);
    }
    $names = array_column((new ReflectionMethod(Pool::class, '__construct'))->getParameters(), 'name');
    $options = [];
    foreach ($arguments as $key => $value) {
        $options[$names[$key] ?? $key] = $value;
    }
    $address = TestServers::start(array_diff_key($options, ['context' => null]));
    for ($deadline = microtime(true) + 30;; usleep(2000)) {
        try {
            return Pool::connect($address, getenv('SERVED_SECRET') ?: null, 30.0, $options['context'] ?? null);
        } catch (ConnectionException $error) {
            microtime(true) < $deadline || throw $error;
        }
    }
}

if (realpath($_SERVER['SCRIPT_FILENAME']) === __FILE__) {
    TestServers::serve(...unserialize(base64_decode($_SERVER['argv'][1])));
}
