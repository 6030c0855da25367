--TEST--
In a forked child, the iterators and waits that the parent began throw ClosedException
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!function_exists('pcntl_fork') || is_sanitized()) {
    exit('skip needs pcntl, and a sanitizer does not survive a fork beside threads');
}
?>
--FILE--
<?php

require __DIR__ . '/../stopping/stopping.inc';

$pool = new TaskPool\Pool(1);
$future = start($pool, 'spin');
$iterators = [TaskPool\as_completed([$future]), (new TaskPool\Channel())->getIterator()];
pcntl_signal(SIGALRM, function () use ($future, $iterators) {
    if ($child = pcntl_fork()) {
        pcntl_waitpid($child, $status);
        $future->cancel();
        return;
    }
    array_map(fn (Iterator $iterator) => show_thrown($iterator->rewind(...)), $iterators);
});
pcntl_alarm(1);
show_thrown(fn () => $future->await(30));
?>
--EXPECTF--
TaskPool\ClosedException: The tasks belong to the process that forked this one
TaskPool\ClosedException: The channel belongs to the process that forked this one
TaskPool\ClosedException: The wait belongs to the process that forked this one
TaskPool\CancelledException: The task was cancelled [task: %s]
