--TEST--
A LeakReport gives the size of a 16-byte leak, and check_leaks() refuses bad input
--FILE--
<?php
use function TaskPool\check_leaks;

require __DIR__ . '/observe.inc';
require __DIR__ . '/planted.inc';

$leak = fn () => App\Cache::$items[] = 1;
echo $report = check_leaks($leak);
echo json_encode([$report->holders, $report->categories['worker_heaps'], count($report->heapSamples)]), "\n";
check('all categories', ['total', ...array_keys($report->categories)] === array_keys(TaskPool\memory()), $report);

echo $report = check_leaks($leak, warmup: 600, window: 100);
check('though the heap never moved', count(array_unique($report->heapSamples)) === 1, $report->heapSamples);

$calls = new TaskPool\Channel();
echo check_leaks(fn ($calls, $text) => $calls->send($text), [$calls, 'text' => 'named'], 0, 1)::class, "\n";
check_leaks(fn () => $calls->send(1), warmup: 3, window: 47);
echo count($calls), ' ', $calls->recv(), "\n";
echo check_leaks('time', window: 30);

show_thrown(fn () => check_leaks('time', warmup: -1));
show_thrown(fn () => check_leaks('time', window: 0));
show_thrown(fn () => check_leaks('no such function'));
show_thrown(fn () => check_leaks('max', ['value' => 1, 2]));
show_thrown(fn () => check_leaks('fclose', [STDIN]));
show_thrown(fn () => check_leaks(fn () => App\tick() < 250 || throw new LogicException('late')));
show_thrown(fn () => check_leaks(fn () => exit(3)));
show_thrown(fn () => check_leaks('time', bootstrap: fn () => throw new Error('cold')));
show_thrown(fn () => check_leaks('time', bootstrap: 'missing.php'));
show_thrown(fn () => (string) unserialize('O:19:"TaskPool\LeakReport":0:{}'));
echo samples()['pools'], " pools are left\n";
?>
--EXPECTF--
The task leaks 16.0 bytes a run.
Growth: 16000 bytes in the first window, 16000 in the second.
What holds the second window's growth:
       16000 bytes  App\Cache::$items
[{"App\\Cache::$items":16000},16000,61]
all categories
The task leaks 16.0 bytes a run.
Growth: 1600 bytes in the first window, 1600 in the second.
What holds the second window's growth:
        1600 bytes  App\Cache::$items
though the heap never moved
TaskPool\LeakReport
99 named
No leak was found.
Growth: 0 bytes in the first window, 0 in the second.
ValueError: TaskPool\check_leaks(): Argument #3 ($warmup) must be at least 0
ValueError: TaskPool\check_leaks(): Argument #4 ($window) must be at least 1
TypeError: TaskPool\check_leaks(): Argument #1 ($task) must be a valid callback or a TaskPool\Task, %s
ValueError: TaskPool\check_leaks(): Argument #2 ($args) cannot have a positional argument after a named one
TaskPool\TransferError: %S$args[0]%s
LogicException: late
TaskPool\WorkerError: %Sexit(3)%S
TaskPool\WorkerError: %scold%S
ValueError: TaskPool\check_leaks(): Argument #5 ($bootstrap) must be a closure or a file, and the file "missing.php" %s
Error: This TaskPool\LeakReport was never constructed
0 pools are left
