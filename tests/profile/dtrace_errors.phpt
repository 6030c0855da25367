--TEST--
Profile::fromDtrace() names what is wrong with its input, and keeps no memory
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/profile.inc';

set_error_handler(function (int $level, string $message) {
    echo $level === E_USER_WARNING ? 'user warning' : "level $level", ": $message\n";
});
$closed = stream_of('');
fclose($closed);
$inputs = [
    stream_of("a`f\n1\n\na`g\n"),
    stream_of("CPU ID\n0 1\n"),
    stream_of("a`f\n99999999999999999999\n"),
    stream_of("\n" . str_repeat('x', 2 << 20)),
    __DIR__ . '/missing',
    __DIR__,
    "a\0b",
    '',
    42,
    $closed,
];
$before = TaskPool\memory()['profiler']->live;
foreach ($inputs as $input) {
    try {
        echo TaskPool\Profile::fromDtrace($input)->toFolded();
    } catch (Throwable $e) {
        echo $e::class, ': ', $e->getMessage(), "\n";
    }
}
var_dump(TaskPool\memory()['profiler']->live - $before);
?>
--EXPECTF--
user warning: DTrace input, line 4: the last stack is cut off before its count, and was left out
a`f 1
TaskPool\ParseException: DTrace input, line 2: no stack found: expected frames, one a line, and then a count
TaskPool\ParseException: DTrace input, line 2: the count overflows: all counts together must stay below 2^63
TaskPool\ParseException: DTrace input, line 2: the line is past the limit of 1048576 bytes
TaskPool\ParseException: TaskPool\Profile::fromDtrace(%S): Failed to open stream: No such file or directory
level 8: %s Is a directory
TaskPool\ParseException: Cannot read DTrace input to its end: the stream failed, timed out or is not blocking
ValueError: TaskPool\Profile::fromDtrace(): Argument #1 ($input) must be a path that is not empty and has no null bytes
ValueError: TaskPool\Profile::fromDtrace(): Argument #1 ($input) must be a path that is not empty and has no null bytes
TypeError: TaskPool\Profile::fromDtrace(): Argument #1 ($input) must be a stream or a path, int given
TypeError: TaskPool\Profile::fromDtrace(): supplied resource is not a valid stream resource
int(0)
