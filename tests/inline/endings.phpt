--TEST--
How a script ends while inline tasks are waiting
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

$start = <<<'PHP'
    $pool = new TaskPool\Pool(2, backend: TaskPool\Backend::Inline);
    $channel = new TaskPool\Channel();
    $pool->submit(function () use ($channel) {
        try {
            $channel->recv();
        } catch (TaskPool\ClosedException) {
            echo "the wait ended\n";
        }
    });
    usleep(1);
    PHP;
$endings = [
    '',
    '$pool->submit(fn () => exit(3))->await(); echo "not reached";',
    '$pool->submit(fn () => eval("function twice() {} function twice() {}"))->await(); echo "not reached";',
    'eval("function twice() {} function twice() {}");',
    'throw new LogicException("uncaught");',
];
foreach ($endings as $ending) {
    passthru(php_command('-ddisplay_errors=1', '-dlog_errors=0', '-r', $start . $ending) . ' 2>&1', $status);
    echo "status $status\n";
}
?>
--EXPECTF--
the wait ended
status 0
the wait ended
status 3

Fatal error: Cannot redeclare %s
status 255

Fatal error: Cannot redeclare %s
status 255

Fatal error: Uncaught LogicException: uncaught in %a
status 255
