--TEST--
progress: true draws a bar on a terminal, and writes nothing into a pipe
--FILE--
<?php

require __DIR__ . '/gate.inc';

/** Runs the code with that stderr. An item that calls $wait() ends once stderr has shown $awaited. */
function stderr_of(string $code, array $stderr, string $awaited = '')
{
    $file = temporary_folder() . '/seen';
    $start = '$pool = new TaskPool\Pool(2); $file = ' . var_export($file, true) . ';
        $wait = function () use ($file) { while (!file_exists($file)) { usleep(1000); } };';
    $process = proc_open(php_command('-r', $start . $code), [2 => $stderr], $pipes);
    $text = '';
    do {
        str_contains($text, $awaited) && touch($file);
        /* A terminal reports its end as a read error. */
        $text .= $more = @fread($pipes[2], 4096);
    } while ($more);
    proc_close($process);
    return $text;
}

/** Prints the first line that was drawn with $part in it, the last one, and whether the bar ended its line. */
function show_bar(string $text, string $part)
{
    $lines = array_map('rtrim', explode("\r", rtrim($text)));
    echo current(array_filter($lines, fn ($line) => str_contains($line, $part))), "\n", end($lines), "\n";
    show([substr_count($text, "\n"), str_ends_with($text, "\n")]);
}

$map = '$pool->map(fn ($n) => $n === 4 && $wait(), [1, 2, 3, 4], 1, progress: true);';
show_bar(stderr_of($map, ['pty'], '3/4'), '3/4');

$reduce = '$pool->reduce(fn ($n) => $n === 2 && $wait(), "max", (fn () => yield from [1, 2])(), null, 1, true);';
show_bar(stderr_of($reduce, ['pty'], '1 done'), '1 done');

$dropped = 'foreach ($pool->stream(fn ($n) => $n === 2 && $wait(), [1, 2, 3], true, 1, true) as $key => $result) {
    if ($key === 1) { break; }
}';
show_bar(stderr_of($dropped, ['pty'], '1/3'), '1/3');

show(stderr_of('$pool->map("usleep", [150000, 0], progress: true);', ['pipe', 'w']));
?>
--EXPECTF--
[##################------]  75% 3/4, %f/s, 0:%d left
[########################] 100% 4/4, %f/s, 0:%d elapsed
[1,true]
1 done, %f/s, 0:%d elapsed
2 done, %f/s, 0:%d elapsed
[1,true]
[########----------------]  33% 1/3, %f/s, %d:%d left
[########----------------]  33% 1/3, %f/s, %d:%d left
[1,true]
""
