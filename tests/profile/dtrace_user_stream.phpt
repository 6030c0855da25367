--TEST--
Profile::fromDtrace() survives a stream that throws or has nothing to give yet
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/profile.inc';

class Source
{
    public $context;
    private int $reads = 0;

    public function stream_open(): bool
    {
        return true;
    }

    public function stream_read(): string
    {
        return $this->reads++ ? throw new LogicException('from the stream') : "a`f\n1\n";
    }

    public function stream_eof(): bool
    {
        return false;
    }
}
stream_wrapper_register('source', Source::class);
[$idle, $peer] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
fwrite($peer, "a`f\n1\n");
stream_set_blocking($idle, false);

$before = TaskPool\memory()['profiler']->live;
foreach (['source://', $idle] as $input) {
    try {
        TaskPool\Profile::fromDtrace($input);
    } catch (Exception $e) {
        echo $e->getMessage(), "\n";
    }
}
var_dump(TaskPool\memory()['profiler']->live - $before);
?>
--EXPECT--
from the stream
Cannot read DTrace input to its end: the stream failed, timed out or is not blocking
int(0)
