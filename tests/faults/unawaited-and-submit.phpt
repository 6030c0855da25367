--TEST--
What an error handler throws for an unawaited failure aborts no submit(), and is thrown by a later call or logged
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/../stopping/stopping.inc';

/** The task fails only once its future is gone, and has failed when this returns. */
function fail_unawaited(Pool $pool, string $message)
{
    $gate = new TaskPool\Channel();
    $pool->submit(fn () => $gate->recv() && throw new DomainException($message));
    $behind = $pool->submit('time');
    $gate->send(true);
    $behind->await(30);
}

function show_chain(callable $action)
{
    try {
        $action();
        echo "nothing was thrown\n";
    } catch (ErrorException $error) {
        for ($messages = []; $error; $error = $error->getPrevious()) {
            $messages[] = preg_replace('/.*DomainException: (\S+) in .*/', '$1', $error->getMessage());
        }
        echo implode(' ', $messages), "\n";
    }
}

ini_set('error_log', $log = temporary_folder() . '/log');
$warnings = 0;
set_error_handler(function (int $level, string $message) use (&$warnings) {
    $warnings++;
    throw new ErrorException($message);
});

$pool = new Pool(1);
fail_unawaited($pool, 'a');
echo $pool->submit('abs', -1)->await(30), ' ';
fail_unawaited($pool, 'b');
echo $pool->trySubmit('abs', -2)->await(30), ' ';
fail_unawaited($pool, 'c');
echo $pool->broadcast('abs', -3)[0], ", $warnings warnings\n";
show_chain($pool->dispatch(...));
show_chain($pool->dispatch(...));

foreach (range(1, 10) as $n) {
    fail_unawaited($pool, "#$n");
}
$pool->submit('time')->await(30);
show_chain($pool->close(...));
echo file_get_contents($log), "$warnings warnings\n";

show_chain(function () {
    $pool = new Pool(1);
    fail_unawaited($pool, 'dropped');
    $pool->submit(fn () => print("the innocent task ran\n"));
});
?>
--EXPECTF--
1 2 3, 3 warnings
c b a
nothing was thrown
#8 #7 #6 #5 #4 #3 #2 #1
[%s] taskpool: the error handler threw ErrorException: A task that nobody awaited (%s) failed: DomainException: #9 in %s
[%s] taskpool: the error handler threw ErrorException: A task that nobody awaited (%s) failed: DomainException: #10 in %s
13 warnings
the innocent task ran
dropped
