--TEST--
The output of two workers never interleaves within one write, even through a full pipe
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

$code = '(new TaskPool\Pool(2))->broadcast(function () {
    for ($i = 0; $i < 20; $i++) {
        echo str_repeat((string) TaskPool\worker_id(), 200_000) . "\n";
    }
});';
$lines = explode("\n", trim(shell_exec(php_command('-r', $code))));
$kinds = array_count_values(array_map(fn ($line) => count_chars($line, 3) . ' x ' . strlen($line), $lines));
ksort($kinds);
echo json_encode($kinds), "\n";
?>
--EXPECT--
{"0 x 200000":20,"1 x 200000":20}
