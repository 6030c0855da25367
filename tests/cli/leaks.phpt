--TEST--
taskpool leaks names the holder, plots the heap, and exits with 1 on a leak
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/cli.inc';
enter_scratch_directory();

file_put_contents('leaky.php', <<<'PHP'
    <?php
    class Cache
    {
        public static array $items = [];
    }
    return function () {
        Cache::$items[] = random_bytes(100);
    };
    PHP);
file_put_contents('bootstrap.php', '<?php $GLOBALS["ready"] = true;');
file_put_contents('clean.php', <<<'PHP'
    <?php return new TaskPool\Task(fn () => $GLOBALS["ready"] ?? throw new Error("cold"));
    PHP);
file_put_contents('nothing.php', '<?php return 42;');

taskpool('leaks leaky.php');
taskpool('leaks clean.php --bootstrap bootstrap.php --warmup 20 --window 100');
taskpool('leaks clean.php');
taskpool('leaks nothing.php');
?>
--EXPECTF--
%aCache::$items%A

The worker's heap over both windows:
%w+%s |%s*
%a
%s |*%S
            +-----------------------------+-----------------------------+
              first window                  second window
[1]
%a second window
[0]
stderr: taskpool: clean.php could not be checked: Error: cold in %sclean.php:1
[1]
stderr: taskpool: nothing.php must return a callable or a TaskPool\Task, not int
[1]
