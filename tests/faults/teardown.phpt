--TEST--
The teardown runs whenever a worker ends in good order; its failure is a warning, and costs no task
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../stopping/stopping.inc';

$log = new Channel();
$pool = new Pool(1, maxTasksPerWorker: 2, teardown: fn () => $log->send($GLOBALS['life'] ?? 'unused'));
$name = fn (string $life) => $GLOBALS['life'] = $life;
$pool->map($name, ['recycled', 'recycled', 'reloaded']);
$pool->reload();
outcome($pool->submit(fn () => [$name('died'), exit(1)]));
$pool->submit($name, 'closed');
$pool->close();
echo implode(' ', drain($log)), "\n";

$warnings = [];
set_error_handler(function (int $level, string $message) use (&$warnings) {
    $warnings[] = $level === E_USER_WARNING ? $message : 'another level';
});
$failures = [fn () => throw new DomainException('no flush'), fn () => exit(2), fn () => eval('function abs() {}')];
foreach ($failures as $fail) {
    $pool = new Pool(1, teardown: $fail);
    $pool->submit('time')->await();
    $pool->reload();
    echo $pool->submit(fn () => 'next task ran')->await(), "\n";
    $pool->close();
    echo json_encode(array_values(array_count_values($warnings))), ' ', $warnings[0], "\n";
    $warnings = [];
}
?>
--EXPECTF--
recycled reloaded closed
next task ran
[2] The worker's teardown failed: DomainException: no flush in %s
next task ran
[2] The worker's teardown failed: exit(2) was called
next task ran
[2] The worker's teardown failed: Fatal error: Cannot redeclare %s
