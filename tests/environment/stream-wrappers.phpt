--TEST--
Tasks get the submitter's stream wrappers, and may register them again
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

class Greeting
{
    protected const TEXT = 'hello';

    public $context;
    private $done = false;

    public function stream_open()
    {
        return true;
    }

    public function stream_read()
    {
        [$done, $this->done] = [$this->done, true];
        return $done ? '' : static::TEXT;
    }

    public function stream_eof()
    {
        return $this->done;
    }

    public function stream_stat()
    {
        return [];
    }
}

class Farewell extends Greeting
{
    protected const TEXT = 'bye';
}

function is_registered(string $protocol)
{
    return in_array($protocol, stream_get_wrappers());
}

in_worker('time');
stream_wrapper_register('say', Greeting::class);
echo 'registered: ', in_worker('file_get_contents', 'say://'), "\n";

$again = fn () => stream_wrapper_register('say', Farewell::class) ? file_get_contents('say://') : 'refused';
echo 'again in tasks: ', in_worker($again), ' ', in_worker($again), ', at home ', file_get_contents('say://'), "\n";

stream_wrapper_unregister('say');
echo 'unregistered: ', json_encode(in_worker('is_registered', 'say')), "\n";

$anonymous = new class extends Greeting {
    protected const TEXT = 'anonymous';
};
stream_register_wrapper('remote', $anonymous::class, STREAM_IS_URL);
echo json_encode(in_worker(fn () => [file_get_contents('remote://'), stream_is_local('remote://')])), "\n";

stream_wrapper_unregister('data');
echo 'built-in removed: ', json_encode(in_worker('is_registered', 'data')), "\n";
stream_wrapper_register('data', Farewell::class);
echo 'replaced: ', in_worker('file_get_contents', 'data://text/plain,real'), "\n";
stream_wrapper_restore('data');
echo 'restored: ', in_worker('file_get_contents', 'data://text/plain,real'), "\n";

eval('class Evaluated extends Greeting {}');
stream_wrapper_register('lost', 'Evaluated');
show_thrown(fn () => in_worker('is_file', 'lost://file'));
echo 'other tasks run: ', in_worker('strrev', 'on'), "\n";
?>
--EXPECTF--
registered: hello
again in tasks: bye bye, at home hello
unregistered: false
["anonymous",false]
built-in removed: false
replaced: bye
restored: real
Error: The stream wrapper lost:// is not available in a worker: class Evaluated cannot be loaded%s eval()%s
other tasks run: no
