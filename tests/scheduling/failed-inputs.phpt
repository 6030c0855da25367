--TEST--
A task whose input fails does not run, and fails in the same way
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/../support/helpers.inc';

function failure_of(TaskPool\Future $future): string
{
    try {
        return 'returned ' . $future->await();
    } catch (Throwable $error) {
        return $error::class . ': ' . $error->getMessage();
    }
}

$pool = new Pool(2);
$never = new Task(fn () => print("It ran\n"), retries: 3, retryOn: [Throwable::class]);
$inputs = [
    fn () => $pool->submit(fn () => throw new DomainException('no')),
    fn () => $pool->submit(fn () => exit(3)),
    fn () => $pool->submit(new Task(fn () => sleep(100), timeout: 0.02)),
    fn () => $pool->submit(fn () => STDIN),
    fn () => $pool->submit(fn () => sleep(100)),
    fn () => $pool->settle(fn () => exit(1), ['key' => 1])->current(),
];
foreach ($inputs as $i => $submit) {
    $input = $submit();
    $early = $pool->submit($never, $pool->submit($never, $input));
    $i === 4 && $input->cancel();
    $failure = failure_of($early);
    $isSame = $failure === failure_of($input) && $failure === failure_of($pool->submit($never, 1, x: $input));
    echo strstr($failure, ':', true), $isSame ? '' : " differs: $failure", "\n";
}
var_dump($pool->stats()->retries);

// Cancelling a dependent leaves its input and the other dependents alone.
$gate = new Channel(1);
$input = $pool->submit(fn () => $gate->recv());
$dependents = [$pool->submit('abs', $input), $pool->submit('abs', $input)];
var_dump($dependents[0]->cancel());
$gate->send(-7);
var_dump($dependents[1]->await());

// Only the end of a chain that nobody awaits gives a warning.
$pool->submit('abs', $pool->submit('abs', $pool->submit(fn () => throw new Exception('lost'))));
$pool->close();
?>
--EXPECTF--
DomainException
TaskPool\WorkerError
TaskPool\TaskTimeoutException
TaskPool\TransferError
TaskPool\CancelledException
TaskPool\WorkerError
int(0)
bool(true)
int(7)

Warning: A task that nobody awaited (abs) failed: Exception: lost in %s
