--TEST--
What cannot cross is a TransferError with its path, at submit() where possible
--FILE--
<?php

require __DIR__ . '/compare.inc';

class Database
{
    public function __construct(private $handle)
    {
    }

    public function task()
    {
        return fn () => $this->handle;
    }
}

$pool = the_pool();
$database = new Database(STDIN);
show_thrown(fn () => $pool->submit('count', ['db' => $database]));
show_thrown(fn () => $pool->submit('count', value: [3 => (object) ['a' => STDIN]]));
show_thrown(fn () => $pool->submit(fn () => $database));
show_thrown(fn () => $pool->submit($database->task()));
show_thrown(fn () => $pool->submit('count', [fn () => $database]));
show_thrown(fn () => $pool->submit('count', new ArrayObject([STDIN])));
$refused = [
    (fn () => yield)(),
    new TaskPool\Pool(1),
    [$pool->submit('time')],
    new Fiber('time'),
    new WeakMap(),
    WeakReference::create($pool),
    new ReflectionClass('stdClass'),
    new SplTempFileObject(),
    new LimitIterator(new EmptyIterator()),
];
foreach ($refused as $value) {
    show_thrown(fn () => $pool->submit('is_object', $value));
}
show_thrown(fn () => in_worker(fn () => ['out' => new Database(STDOUT)]));
echo $pool->stats()->completed + $pool->stats()->failed, " tasks ran\n";
?>
--EXPECTF--
TaskPool\TransferError: $args[0]['db']->handle cannot be transferred: it is a resource (stream). Make it in the worker instead, with a TaskPool\Local or the pool's bootstrap
TaskPool\TransferError: $args['value'][3]->a cannot be transferred: it is a resource (stream). Make it in the worker %s
TaskPool\TransferError: $database->handle cannot be transferred: it is a resource (stream). Make it in the worker %s
TaskPool\TransferError: $this->handle cannot be transferred: it is a resource (stream). %s a static closure %s
TaskPool\TransferError: $args[0][0]::$database->handle cannot be transferred: it is a resource (stream). Make it in the worker %s
TaskPool\TransferError: $args[0]->__serialize()[1][0] cannot be transferred: it is a resource (stream). Make it in the worker %s
TaskPool\TransferError: $args[0] cannot be transferred: it is a Generator%s
TaskPool\TransferError: $args[0] cannot be transferred: it is a TaskPool\Pool%s
TaskPool\TransferError: $args[0][0] cannot be transferred: it is a TaskPool\Future%s
TaskPool\TransferError: $args[0] cannot be transferred: it is a Fiber%s
TaskPool\TransferError: $args[0] cannot be transferred: it is a WeakMap%s
TaskPool\TransferError: $args[0] cannot be transferred: it is a WeakReference%s
TaskPool\TransferError: $args[0] cannot be transferred: it is a ReflectionClass%s
TaskPool\TransferError: $args[0] cannot be transferred: it is a SplTempFileObject%s
TaskPool\TransferError: $args[0] cannot be transferred: it is a LimitIterator%s
TaskPool\TransferError: $result['out']->handle cannot be transferred: it is a resource (stream). Return plain data %s [task: %s]
2 tasks ran
