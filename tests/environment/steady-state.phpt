--TEST--
State that changes before every task piles up nowhere
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

function run(int $from, int $to)
{
    foreach (range($from, $to) as $number) {
        $_SERVER = ["KEY_$number" => "value $number"];
        putenv("NUMBER=$number");
        stream_context_set_default(['own' => ['number' => $number]]);
        $heap = in_worker(function () use ($number) {
            if ([count($_SERVER), getenv('NUMBER')] !== [1, "$number"]) {
                echo "task $number saw another state\n";
            }
            putenv("NUMBER=task $number");
            return memory_get_usage();
        });
    }
    return [$heap, memory_get_usage()];
}

$before = run(1000, 1300);
$after = run(2000, 3000);
var_dump($after[0] - $before[0] < 8000, $after[1] - $before[1] < 8000);
?>
--EXPECT--
bool(true)
bool(true)
