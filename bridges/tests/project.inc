<?php

require_once __DIR__ . '/../../tests/served/fpm.inc';
require_once __DIR__ . '/../../tests/redis/redis.inc';

/** A copy of the application that `scripts/test frameworks` has installed. */
final class Project
{
    public readonly string $folder;

    private function __construct(string $name)
    {
        $skeleton = getenv('APPLICATION') ?: exit('Run this through scripts/test frameworks');
        $this->folder = getenv('APPLICATION_COPIES') . '/' . basename($skeleton) . "-$name";
        self::useThisPhp();
    }

    /** As a user has it before `composer require`. */
    public static function fresh()
    {
        $project = new self(bin2hex(random_bytes(3)));
        $project->copy();
        return $project;
    }

    /** With the bridges installed, and after those commands. The tests of one run share it. */
    public static function prepared(string $commands)
    {
        $project = new self('prepared');
        flock($lock = fopen("$project->folder.lock", 'c'), LOCK_EX);
        if (!is_file("$project->folder.done")) {
            $project->copy();
            $project->run('composer config repositories.taskpool path ' . escapeshellarg(dirname(__DIR__)));
            $project->run('composer require taskpool/bridges:@dev');
            $project->run($commands);
            touch("$project->folder.done");
        }
        return $project;
    }

    /** Returns the commands' standard output, and throws if one fails. */
    public function run(string $commands)
    {
        $shell = 'cd ' . escapeshellarg($this->folder) . ' && timeout 240 bash -ec ' . escapeshellarg($commands);
        $errors = tmpfile();
        exec("$shell </dev/null 2>" . stream_get_meta_data($errors)['uri'], $lines, $status);
        $output = implode("\n", $lines) . ($status === 0 ? '' : stream_get_contents($errors));
        return $status === 0 ? $output : throw new RuntimeException("$commands ended with $status:\n$output");
    }

    /** Runs the command that serves a pool, and returns once that takes tasks. */
    public function serve(string $command, array $environment)
    {
        $server = new Child('cd ' . escapeshellarg($this->folder) . ' && exec ' . self::env($environment) . $command);
        if (!str_starts_with($line = (string) $server->line(), 'Serving ')) {
            throw new RuntimeException("$command printed $line | " . $server->finish());
        }
        wait_until(function () use ($environment) {
            try {
                $secret = $environment['TASKPOOL_SECRET'] ?? null;
                return TaskPool\Pool::connect($environment['TASKPOOL_ADDRESS'], $secret);
            } catch (TaskPool\ConnectionException) {
                return false;
            }
        });
        return $server;
    }

    /** Runs the test's own file again in this application, where is_in_project() is true. */
    public function runThisTest(array $environment = [], string $options = '')
    {
        $test = escapeshellarg(get_included_files()[0]);
        return $this->run(self::env($environment + ['PROJECT' => $this->folder]) . "php $options $test 2>&1") . "\n";
    }

    private static function env(array $environment)
    {
        $words = array_map(fn ($name) => escapeshellarg("$name=$environment[$name]"), array_keys($environment));
        return 'env ' . implode(' ', $words) . ' ';
    }

    private function copy()
    {
        mkdir($this->folder);
        // Composer and the framework write into existing files, so only the packages may be hard links.
        $this->run('tar -C "$APPLICATION" --exclude="./vendor/*/*" -c . | tar -x
            cp -aln "$APPLICATION/vendor" .
            rm -r vendor/composer vendor/bin
            cp -a "$APPLICATION"/vendor/{composer,bin} vendor');
        $this->run(is_file("$this->folder/artisan")
            ? 'cp .env.example .env; php artisan key:generate; php artisan migrate --force'
            : 'cp -r ' . escapeshellarg(__DIR__ . '/symfony/application') . '/. .');
    }

    /** Makes every `php` that the test starts, and those that they start, the PHP under test with its modules. */
    private static function useThisPhp()
    {
        if (getenv('TEST_PHP_EXTRA_ARGS') === '') {
            return;
        }
        exec("printf '%s\n' " . getenv('TEST_PHP_EXTRA_ARGS'), $words);
        $lines = preg_grep('/^(extension|zend_extension|taskpool\.\w+|opcache\.enable_cli)=/', $words);
        foreach (['dom', 'xml', 'iconv', 'intl', 'openssl', 'session', 'zip'] as $module) {
            if (is_file(PHP_EXTENSION_DIR . "/$module.so")) {
                $lines[] = "extension=$module";
            }
        }
        $folder = temporary_folder();
        array_push($lines, 'error_reporting=E_ALL & ~E_DEPRECATED', 'include_path=.:/usr/share/php');
        file_put_contents("$folder/php.ini", implode("\n", $lines));
        symlink(PHP_BINARY, "$folder/php");
        // On PHP 8.4, Debian's Composer needs Preg to show the deprecations that loading Preg gives, and so fails.
        file_put_contents("$folder/composer", <<<'PHP'
            #!/usr/bin/env php
            <?php
            require '/usr/share/php/Composer/autoload.php';
            class_exists(Composer\Pcre\Preg::class);
            require '/usr/bin/composer';
            PHP);
        chmod("$folder/composer", 0755);
        array_map(putenv(...), [
            'TEST_PHP_EXTRA_ARGS=', "PHPRC=$folder", 'PHP_INI_SCAN_DIR=', "PATH=$folder:" . getenv('PATH'),
            'COMPOSER_ALLOW_SUPERUSER=1', 'COMPOSER_NO_INTERACTION=1', 'COMPOSER_NO_AUDIT=1',
            'COMPOSER_IGNORE_PLATFORM_REQ=ext-curl,ext-fileinfo,ext-xml',
        ]);
    }
}

function is_in_project()
{
    return getenv('PROJECT') !== false;
}

function show(string $name, mixed $value)
{
    echo $name, ': ', json_encode($value, JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE), "\n";
}

/** The environment for each way of serving a pool. */
function served_settings()
{
    yield 'socket' => ['TASKPOOL_ADDRESS' => 'unix://' . temporary_folder() . '/pool.sock'];
    $queue = new Queue();
    yield 'redis' => ['TASKPOOL_ADDRESS' => $queue->address, 'TASKPOOL_SECRET' => SECRET];
}
