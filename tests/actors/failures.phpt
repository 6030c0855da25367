--TEST--
A failure in an actor fails only its call, and a fatal error brings a new object
--FILE--
<?php

use TaskPool\{Actor, Backend, Channel, Pool};

require __DIR__ . '/../support/helpers.inc';

class Counter
{
    private array $seen = [];

    public function add($value)
    {
        return array_push($this->seen, $value);
    }

    public function seen()
    {
        return $this->seen;
    }

    public function run(Closure $code, ...$arguments)
    {
        return $code(...$arguments);
    }

    private function hidden()
    {
    }
}

$actor = new Actor(fn () => new Counter());
$pool = new Pool(1);
$actor->call('add', 1);
show_thrown($actor->call('run', fn () => throw new DomainException('no'))->await(...));
show_thrown($pool->submit(fn () => $actor->call('missing')->await())->await(...));
show_thrown($actor->call('hidden')->await(...));
show_thrown($actor->call('add')->await(...));
show_thrown(fn () => $actor->call('add', STDIN));
show_thrown(fn () => $actor->call('add', $pool->submit('time')));
show_thrown(fn () => $actor->call('seen')->onDone(fn () => 1));
$started = new Channel();
$stuck = $actor->call('run', fn () => [$started->send(1), sleep(100)]);
$started->recv();
$stuck->cancel();
echo json_encode($actor->call('seen')->await()), "\n";

$fatal = $actor->call('run', fn () => eval('class A {} class A {}'));
$next = $actor->call('add', 2);
show_thrown($fatal->await(...));
echo $next->await(), "\n";

$process = new Actor(fn () => new Counter(), Backend::Processes);
$killed = $process->call('run', fn () => exec('kill -9 ' . getmypid()));
$next = [$process->call('add', 'a'), $process->call('add', 'b')];
show_thrown($killed->await(...));
echo json_encode(TaskPool\await_all($next)), "\n";

/* A failed task's calls are not taken back, even if its worker is killed. */
$gate = new Channel();
$actor->call('run', fn () => $gate->recv());
$killable = new Pool(1, backend: Backend::Processes);
show_thrown($pool->submit(fn () => [$actor->call('add', 3), throw new DomainException('after')])->await(...));
show_thrown($killable->submit(fn () => [$actor->call('add', 4), exec('kill -9 ' . getmypid())])->await(...));
$gate->send(1);
echo json_encode($actor->call('seen')->await()), "\n";

$attempts = new Channel();
$late = new Actor(function () use ($attempts) {
    $attempts->send(1);
    return count($attempts) > 1 ? new Counter() : throw new DomainException('not yet');
});
show_thrown($late->call('add', 1)->await(...));
echo $late->call('add', 1)->await(), ' after ', count($attempts), " attempts\n";
show_thrown((new Actor(fn () => 5))->call('add')->await(...));
show_thrown((new Actor(fn () => exit(2)))->call('add')->await(...));
show_thrown(fn () => new Actor(fn ($argument) => new Counter()));
show_thrown(fn () => new Actor(fn () => $pool));
show_thrown($pool->submit(fn () => new Actor(fn () => new Counter()))->await(...));

set_error_handler(fn ($level, $message) => print("$message\n"));
$actor->call('run', fn () => $gate->recv());
$pool->submit(fn () => (bool) $actor->call('unknown'))->await();
$gate->send(1);
$actor->close();
?>
--EXPECTF--
DomainException: no
Error: Call to undefined method Counter::missing()
Error: Call to private method Counter::hidden() from global scope
ArgumentCountError: Too few arguments to function Counter::add()%s
TaskPool\TransferError: $args[0] cannot be transferred: it is a resource %s
TaskPool\TransferError: $args[0] cannot be transferred: it is a TaskPool\Future%s
Error: Future::onDone() needs a pool's dispatch(), which an actor lacks: use select() instead
[1]
TaskPool\WorkerError: Fatal error: Cannot %s [task: Actor::run]
1
TaskPool\WorkerError: The worker process was killed %s
[1,2]
DomainException: after
TaskPool\WorkerError: The worker process was killed %s
[2,3,4]
DomainException: not yet
1 after 2 attempts
TypeError: An actor's $factory must return an object, int returned
TaskPool\WorkerError: The worker's bootstrap failed: exit(2) was called %s
ValueError: TaskPool\Actor::__construct(): Argument #1 ($factory) is called with 0 arguments, but requires 1
TaskPool\TransferError: $pool cannot be transferred: %s
TaskPool\TransferError: $result cannot be transferred: it is a TaskPool\Actor that a task made, %s
A task that nobody awaited (Actor::unknown) failed: Error: Call to undefined method Counter::unknown() in %s
