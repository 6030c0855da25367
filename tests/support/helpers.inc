<?php

/** Prints the class and the message of what $action throws. */
function show_thrown(callable $action)
{
    try {
        $action();
        echo "nothing was thrown\n";
    } catch (Throwable $error) {
        echo $error::class, ': ', $error->getMessage(), "\n";
    }
}

/** Waits for a state that another thread is about to bring about. */
function wait_until(callable $condition)
{
    for ($deadline = microtime(true) + 30; !$condition(); usleep(1000)) {
        if (microtime(true) > $deadline) {
            throw new RuntimeException('The condition never came to hold');
        }
    }
}

function uses_threads()
{
    return PHP_ZTS && ini_get('taskpool.backend') !== 'processes';
}

function is_test_build()
{
    return function_exists('TaskPool\Testing\plant_memo_slots');
}

/** Sanitizers hold freed memory back and take over crashes. */
function is_sanitized()
{
    return getenv('USE_ZEND_ALLOC') === '0' || is_thread_sanitized();
}

function is_thread_sanitized()
{
    return getenv('TSAN_OPTIONS') !== false;
}

/** The shell command that starts the PHP under test with the extension and the same settings. */
function php_command(string ...$arguments)
{
    return 'exec ' . escapeshellarg(PHP_BINARY) . ' ' . getenv('TEST_PHP_EXTRA_ARGS') . ' '
        . implode(' ', array_map(escapeshellarg(...), $arguments));
}

/** A new folder that is removed, with its contents, when the script ends. */
function temporary_folder()
{
    $folder = realpath(sys_get_temp_dir()) . '/taskpool-' . bin2hex(random_bytes(6));
    mkdir($folder);
    $creator = getmypid();
    register_shutdown_function(fn () => getmypid() === $creator && exec('rm -rf ' . escapeshellarg($folder)));
    return $folder;
}
