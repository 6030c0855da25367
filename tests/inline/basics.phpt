--TEST--
Inline tasks run in the submitting thread, on copies, with the usual refusals
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/../support/helpers.inc';

final class Seen
{
    public static array $values = [];
}

ini_set('taskpool.backend', 'inline');
$pool = new Pool(
    2,
    bootstrap: fn () => Seen::$values[] = 'bootstrap',
    maxTasksPerWorker: 1,
    teardown: fn () => Seen::$values[] = 'teardown',
    ini: ['precision' => '3'],
    around: fn (Closure $task) => $task(),
);
$other = new Pool(1, around: fn (Closure $task) => "[{$task()}]");
var_dump($pool->stats()->backend, $pool->broadcast(TaskPool\worker_id(...)) === [0, 1], TaskPool\worker_id());

$object = (object) ['n' => 1];
echo $pool->submit(fn () => Seen::$values[] = ++$object->n)->await(), " $object->n\n";
echo $other->submit(fn () => ini_get('precision'))->await(), "\n";
show_thrown(fn () => $pool->submit(fn () => 1, STDIN));
show_thrown($pool->submit(fn () => STDIN)->await(...));

eval('class Mocked { public function answer() { return 42; } }');
echo $pool->submit(fn (object $mock) => $mock->answer(), new Mocked())->await(), "\n";

set_error_handler(fn (int $level, string $message) => throw new ErrorException($message));
show_thrown($pool->submit(fn () => trigger_error('for the handler'))->await(...));
restore_error_handler();

$channel = new Channel(0);
$pool->submit(fn () => array_map($channel->send(...), [1, 2, 3]) && $channel->close());
echo implode(' ', iterator_to_array($channel)), "\n";

$talk = fn () => str_repeat("x", 8 << 20) && print "captured";
$talker = $pool->submit(new Task($talk, memoryLimit: 1 << 21, captureOutput: true));
wait_until($talker->isDone(...));
echo $talker->output(), "\n";
show_thrown($pool->submit(new Task(fn () => sleep(600), timeout: 0.01))->await(...));

$pool->reload(wait: true);
$pool->submit(fn () => Seen::$values[] = 'at close');
$pool->close();
echo implode(', ', Seen::$values), "\n";
$other->submit(fn () => usleep(1000) ?? print "at the end of the script\n");
?>
--EXPECTF--
enum(TaskPool\Backend::Inline)
bool(true)
NULL
2 1
[14]
TaskPool\TransferError: %s
TaskPool\TransferError: %s
42
ErrorException: for the handler
1 2 3
captured
TaskPool\TaskTimeoutException: %s
2, at close
at the end of the script
