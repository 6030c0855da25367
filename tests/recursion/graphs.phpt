--TEST--
Retries, priorities and futures as arguments work inside a task, with one worker too
--FILE--
<?php

use TaskPool\{Channel, Pool, Task};

require __DIR__ . '/../support/helpers.inc';

foreach ([1, 2] as $workers) {
    $pool = new Pool($workers);
    $pool->submit(function () use ($pool) {
        $add = fn ($a, $b) => $a + $b;
        $last = $first = $pool->submit('abs', -1);
        for ($i = 0; $i < 200; $i++) {
            $last = $pool->submit($add, $last, $first);
        }
        echo $last->await(), "\n";

        $ended = $pool->submit('strrev', 'cba');
        TaskPool\select([$ended]);
        echo $pool->submit('strtoupper', $ended)->await(), "\n";

        $values = new Channel();
        $values->send('through a channel');
        echo $pool->submit('ucfirst', $pool->submit(fn () => $values->recv()))->await(), "\n";

        show_thrown($pool->submit('strlen', $pool->submit(fn () => throw new DomainException('input')))->await(...));
        $late = $pool->submit(new Task('sleep', timeout: 0.02, label: 'late'), 100);
        show_thrown($pool->submit('strlen', $late)->await(...));

        $attempts = new Channel();
        $flaky = fn () => [$attempts->send(1), count($attempts) < 3 ? throw new DomainException() : 'third time'][1];
        $task = new Task($flaky, retries: 5, retryOn: [DomainException::class], backoff: 0.01);
        echo $pool->submit($task)->await(), "\n";
    })->await();
    echo $pool->stats()->retries, " retries\n";
}

$pool = new Pool(1);
$pool->submit(function () use ($pool) {
    $pool->submit(fn () => print("second\n"));
    $pool->submit(new Task(fn () => print("first\n"), priority: 1));
    $pool->submit(new Task(fn ($text) => print($text), priority: -1), $pool->submit('strval', "third\n"));
});
$pool->close();
?>
--EXPECTF--
201
ABC
Through a channel
DomainException: input
TaskPool\TaskTimeoutException: %s [task: late, timeout: 0.02 s%S]
third time
2 retries
201
ABC
Through a channel
DomainException: input
TaskPool\TaskTimeoutException: %s [task: late, timeout: 0.02 s%S]
third time
2 retries
first
second
third
