--TEST--
A signal ends a script that waits for an endless task: by default, or through its handler
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!function_exists('pcntl_signal') || !function_exists('posix_setsid')) {
    exit('skip needs pcntl and posix');
}
if (is_thread_sanitized()) {
    exit('skip ThreadSanitizer swallows a signal that pcntl_signal() has set to SIG_DFL');
}
?>
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/child.inc';
require __DIR__ . '/../stopping/stopping.inc';

$scripts = [
    'no handler' => fn (Pool $pool) => null,
    'cancel and exit' => fn (Pool $pool) => pcntl_signal(SIGINT, fn () => [$pool->cancel(), exit(130)]),
    'cancel' => fn (Pool $pool) => pcntl_signal(SIGINT, fn () => $pool->cancel()),
    'throw' => fn (Pool $pool) => pcntl_signal(SIGINT, fn () => throw new LogicException('interrupted')),
    'asynchronous' => fn (Pool $pool) => [pcntl_async_signals(true), pcntl_signal(SIGINT, fn () => $pool->close(0))],
    'while the pool is dropped' => fn (Pool $pool) => pcntl_signal(SIGINT, fn () => exit(130)),
];

if (isset($argv[1])) {
    // A group of its own, so that the signal reaches its workers too, as Ctrl-C does, and nothing else.
    posix_setsid();
    pcntl_signal(SIGINT, SIG_DFL);
    $pool = new Pool(1);
    $scripts[$argv[1]]($pool);
    $future = start($pool, 'spin');
    echo "ready\n";
    if ($argv[1] !== 'while the pool is dropped') {
        try {
            $future->await();
        } catch (TaskPool\Failure $failure) {
            echo $failure::class, "\n";
        }
    }
    exit;
}

$names = array_keys($scripts);
foreach ($names as $name) {
    $child = Child::ofThisTest($name);
    $child->line() === 'ready' && posix_kill(-$child->pid, SIGINT);
    echo "$name: ", $child->finish(), "\n";
}
?>
--EXPECTF--
no handler: status 2
cancel and exit: status 130
cancel: TaskPool\CancelledException | status 0
throw: Fatal error: Uncaught LogicException: interrupted in %s | status 255
asynchronous: TaskPool\CancelledException | status 0
while the pool is dropped: status 130
