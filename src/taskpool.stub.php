<?php

/**
 * The API of the taskpool extension. Editors and static analysers can read this file as it is.
 * Times are float seconds, sizes are int bytes, and null means "no limit" unless it says otherwise.
 *
 * @generate-class-entries
 */

namespace TaskPool;

enum Backend
{
    /** Threads on a thread-safe (ZTS) PHP, processes on any other. */
    case Auto;
    case Threads;
    case Processes;
    /**
     * No threads or processes: each task runs as a fiber of the submitting thread whenever that waits, on copies as
     * everywhere else. For step debuggers, coverage and mocks. `taskpool.backend=inline` makes Auto mean this.
     * $around runs; bootstrap and teardown do not, and $ini, memory limits and renewal are ignored. A fatal error or
     * exit() in a task ends the script.
     */
    case Inline;
    /** What Stats gives for a pool from connect(). The constructor refuses it. */
    case Remote;
}

/**
 * Long-lived workers that take tasks from one shared FIFO queue.
 *
 * A worker inherits the submitter's functions, classes, constants, autoloaders, ini settings, $_ENV, $_SERVER,
 * environment variables, locale and stream wrappers. It does not inherit other globals, the values of static
 * properties, error handlers or output buffers: set those up in the bootstrap. What a task changes in its worker
 * stays for the next task. A task may create a pool of its own.
 *
 * Arguments, captured variables and $this are copied at submit(), and the result is copied back, in time linear
 * in their size. Identity, references and cycles hold within one such copy. Enums, readonly properties, closures,
 * __serialize() and most built-in objects work. Resources, generators and Future give a TransferError.
 * A copied object runs its destructor only if it was changed, or if its class has serialization methods.
 * A task closure's static variables start, in each task, from their values at submit().
 *
 * A task that captures a variable by reference gives a TransferError, because its writes would be lost, unless the
 * variable holds a closure. A callback inside the task's arguments or captured variables may capture by reference,
 * and works on a copy. If it writes a variable that the submitter holds too, one line in the error log says so.
 *
 * A Pool may be captured by, or passed to, its own tasks. There it can submit, map, stream, settle and reduce; the
 * calls that end or renew it are an Error. Such tasks ignore $queueSize and have their parent's context, and waiting
 * for them never deadlocks, even with one worker: the waiter runs them in place. There they skip $around, and a fatal
 * error fails both. What a task submitted is cancelled if that task is cancelled or fails.
 *
 * Dropping the pool, or the normal end of the script, finishes the queued tasks. A channel wait that nobody is left
 * to end then throws ClosedException. An uncaught exception or a fatal error in the submitter cancels the tasks
 * instead. Every wait runs pcntl signal handlers, and blocks all fibers of its thread.
 *
 * @strict-properties
 */
final class Pool
{
    /**
     * @param ?int $workers
     *     null: the CPUs this process may use (affinity and cgroup quota).
     * @param ?int $queueSize
     *     Tasks that may wait; submit() blocks while the queue is full.
     * @param \Closure|string|null $bootstrap
     *     Closure or file, run in every new worker before its first task.
     *     A worker in which it fails takes no tasks until reload(). If it fails in every worker, tasks fail with a
     *     WorkerError whose previous is the cause.
     * @param ?int $memoryLimit
     *     memory_limit of each worker; null: the submitter's.
     * @param ?int $maxTasksPerWorker
     *     A worker starts afresh after this many tasks.
     * @param ?int $maxWorkerMemory
     *     A worker starts afresh when a task leaves its heap above this size. Shared values that only the worker
     *     keeps alive count too.
     * @param ?\Closure $teardown
     *     Run in a worker whenever it ends normally: at close(), at reload(), at the two limits above, and after
     *     $idleTimeout.
     * @param array<string, string> $ini
     *     Settings that differ from the submitter's.
     * @param int $concurrency
     *     Tasks that one worker runs at once, each as a fiber. Another runs while one sleeps or waits. They share
     *     static state and the heap, and a fatal error fails them all.
     * @param ?int $minWorkers
     *     null: always $workers. Otherwise workers start as tasks queue up, and one above this number ends
     *     after $idleTimeout seconds without a task. Stats::$workers counts those alive, and broadcast() runs in those.
     * @param ?\Closure $context
     *     fn (): mixed. Runs in the submitter for each submit() or map(); its result crosses with the task.
     * @param ?\Closure $around
     *     fn (\Closure $task, mixed $context): mixed. Runs in the worker in place of each task or item, and
     *     returns what $task() returned: the place to set a tenant up, and to reset it in `finally`. If it declares
     *     two more parameters, \Closure $callable and array $args, it may make the call itself, with other arguments.
     */
    public function __construct(
        ?int $workers = null,
        ?int $queueSize = null,
        \Closure|string|null $bootstrap = null,
        ?int $memoryLimit = null,
        ?int $maxTasksPerWorker = null,
        ?int $maxWorkerMemory = null,
        ?\Closure $teardown = null,
        array $ini = [],
        Backend $backend = \TaskPool\Backend::Auto,
        int $concurrency = 1,
        ?int $minWorkers = null,
        float $idleTimeout = 30.0,
        ?\Closure $context = null,
        ?\Closure $around = null,
    ) {}

    /**
     * Arguments, captured variables and $this are copied at this call. An argument may have any name but "task".
     * A Future given directly as an argument holds the task back until it has ended, and arrives as its result. If it
     * failed or was cancelled, the task does not run, and fails in the same way. Passing it counts as awaiting it.
     * @throws TransferError
     * @throws ClosedException
     */
    public function submit(callable|Task $task, mixed ...$args): Future {}

    /** As submit(), but null instead of blocking on a full queue. */
    public function trySubmit(callable|Task $task, mixed ...$args): ?Future {}

    /**
     * $task($item) for every item; keys and order are kept. The first failure cancels the rest and is thrown.
     * Workers claim items in batches. A batch's items share one copy of the captures and static variables, as in
     * array_map(); Stats, and a Task's timeout and memory limit, apply to each item. Each item of a Traversable is
     * available to the workers before the next is read, so no item waits for a slow source.
     * @param ?int $batchSize
     *     The most items in a batch; null: it adapts to their cost.
     * @param \Closure|bool $progress
     *     fn (int $done, ?int $total) in the submitter, some ten times a second and once at the end. true draws
     *     a bar with rate and time left on stderr, if that is a terminal.
     */
    public function map(
        callable|Task $task,
        iterable $items,
        ?int $batchSize = null,
        \Closure|bool $progress = false,
    ): array {}

    /**
     * A lazy map(): reads $items only a bounded way ahead, so an endless generator runs in constant memory.
     * Dropping the iterator cancels the rest.
     */
    public function stream(
        callable|Task $task,
        iterable $items,
        bool $ordered = true,
        ?int $batchSize = null,
        \Closure|bool $progress = false,
    ): \Iterator {}

    /** As stream(), but yields key => ended Future, so that one item's failure does not stop the others. */
    public function settle(
        callable|Task $task,
        iterable $items,
        bool $ordered = true,
        ?int $batchSize = null,
        \Closure|bool $progress = false,
    ): \Iterator {}

    /**
     * Folds the results of $task with an associative $combine, in the items' order; workers fold their own batches.
     * $initial comes first, once; null: the first result does. Memory does not grow with $items.
     */
    public function reduce(
        callable|Task $task,
        callable $combine,
        iterable $items,
        mixed $initial = null,
        ?int $batchSize = null,
        \Closure|bool $progress = false,
    ): mixed {}

    /** Runs the task once in every worker and returns the list of results. */
    public function broadcast(callable|Task $task, mixed ...$args): array {}

    /**
     * Every worker starts afresh once its current task ends, and retries a failed bootstrap. No task is lost.
     * With $wait, returns once no worker predates the call, and throws WorkerError if a bootstrap failed.
     */
    public function reload(bool $wait = false): void {}

    /**
     * Runs other processes' tasks on this pool's workers, until SIGTERM or SIGINT; then finishes what it has
     * taken, and returns. SIGHUP reloads.
     * @param string $address
     *     unix:///path/to.sock[?mode=0660&group=www-data], or redis[s]://[user:password@]host[:port][/db]?queue=NAME
     * @param ?string $secret
     *     Required for Redis, 32 bytes or more. Must be null for a Unix socket.
     * @throws ConnectionException
     */
    public function serve(
        #[\SensitiveParameter] string $address,
        #[\SensitiveParameter] ?string $secret = null,
    ): void {}

    /**
     * A Pool whose workers are those that serve $address. They have the server's bootstrap, constants, settings,
     * $_SERVER and $_ENV; the client sends only closures, values and its $context. A function or class is looked
     * for by the server's autoloaders, then in the file of the task's closure, if the server has that file
     * unchanged. If it is not found, or its name means other code there, the task fails and names it.
     *
     * Shared and Local cross; Channel, Actor and Pool do not. A Local is known by its factory's code and captures,
     * and by its place among that client's live Locals that are alike in those, so its value serves later clients,
     * up to 256 values. broadcast() and reload() are an Error.
     *
     * close() and cancel() concern this client's tasks alone. Dropping the pool, or the normal end of the script,
     * neither waits nor cancels: the tasks run on, and their failures go to the server's log. A script that fails
     * or is killed cancels them.
     * @throws ConnectionException within $timeout, unless a live server with this build and secret answers.
     */
    public static function connect(
        #[\SensitiveParameter] string $address,
        #[\SensitiveParameter] ?string $secret = null,
        float $timeout = 5.0,
        ?\Closure $context = null,
    ): Pool {}

    /** Takes no more tasks, finishes the queued ones, and waits for the workers; after $timeout, as cancel(). Safe to repeat. */
    public function close(?float $timeout = null): void {}

    /** Takes no more tasks, cancels the queued and the running ones, and waits for the workers. */
    public function cancel(): void {}

    public function isClosed(): bool {}

    /** Works after close() too. */
    public function stats(): Stats {}

    /**
     * For event loops: a stream that is readable while dispatch() has something to do.
     * @return resource
     */
    public function completionStream() {}

    /** Calls the onDone() callbacks of the tasks that have ended, and returns how many. Never blocks. */
    public function dispatch(): int {}

    /** Always throws an Error, as on the other classes that stand for native state. */
    public function __serialize(): array {}

    public function __unserialize(array $data): void {}
}

/**
 * A callable with options.
 *
 * @strict-properties
 */
final class Task
{
    private readonly \Closure $closure;
    private readonly ?float $timeout;
    private readonly ?string $label;
    private readonly ?int $memoryLimit;
    private readonly bool $captureOutput;
    private readonly int $retries;
    private readonly ?array $retryOn;
    private readonly float $backoff;
    private readonly int $priority;

    /**
     * @param ?float $timeout
     *     Running time after which the task is stopped and fails with TaskTimeoutException.
     * @param ?string $label
     *     Names the task in metrics and profiles; null: its function's name, or file:line.
     * @param ?int $memoryLimit
     *     Heap that this task may add to its worker's.
     * @param bool $captureOutput
     *     Keeps what the task prints for Future::output(); otherwise it goes to stdout.
     * @param int $retries
     *     Further attempts, each on a fresh copy of the arguments; in a map, for each item. Never after a cancel.
     * @param array $retryOn
     *     The names of the classes whose instances are retried.
     * @param float $backoff
     *     The wait before the second attempt. It doubles each time, and holds no worker.
     * @param int $priority
     *     Higher starts first; equal ones in the order of submission.
     */
    public function __construct(
        callable $callable,
        ?float $timeout = null,
        ?string $label = null,
        ?int $memoryLimit = null,
        bool $captureOutput = false,
        int $retries = 0,
        array $retryOn = [WorkerError::class],
        float $backoff = 0.0,
        int $priority = 0,
    ) {}

    /** @implementation-alias TaskPool\Pool::__serialize */
    public function __serialize(): array {}

    /** @implementation-alias TaskPool\Pool::__unserialize */
    public function __unserialize(array $data): void {}
}

/**
 * One value for each worker, such as a connection or a container: made by $factory at that worker's first get().
 *
 * @strict-properties
 */
final class Local
{
    public function __construct(\Closure $factory) {}

    public function get(): mixed {}

    /** Drops this worker's value, so that its next get() makes a new one: for a connection that has gone bad. */
    public function reset(): void {}

    /** @implementation-alias TaskPool\Pool::__serialize */
    public function __serialize(): array {}

    /** @implementation-alias TaskPool\Pool::__unserialize */
    public function __unserialize(array $data): void {}
}

/**
 * One object that lives in a worker of its own, and takes calls one at a time: a counter, an index, a rate limiter.
 * Pass it to tasks like any value. Each caller's calls run in the order made. An exception fails only its call. After
 * a fatal error, that call fails with WorkerError and $factory makes a new object.
 *
 * @strict-properties
 */
final class Actor
{
    public function __construct(\Closure $factory, Backend $backend = Backend::Auto) {}

    /** @throws ClosedException */
    public function call(string $method, mixed ...$args): Future {}

    /** Finishes the queued calls and destroys the object, as does dropping the last handle. */
    public function close(): void {}

    /** @implementation-alias TaskPool\Pool::__serialize */
    public function __serialize(): array {}

    /** @implementation-alias TaskPool\Pool::__unserialize */
    public function __unserialize(array $data): void {}
}

/** 0 to workers - 1 inside a worker, null outside. */
function worker_id(): ?int {}

/**
 * Dropping a Future neither blocks nor cancels. A failure that nobody awaited raises an E_USER_WARNING.
 *
 * @strict-properties
 */
final class Future
{
    private function __construct() {}

    /** The closure that Waiter::watch() is given. */
    private static function wakeFibers(bool $isIdle = false, bool $isEmpty = false): void {}

    /**
     * The task's result, as often as it is asked for. What the task threw is rethrown as its own class, with
     * its message, code, properties, previous chain, and the worker's file and line. Its trace has the worker's
     * frames, followed by those of the code that first awaited it; the latter have no arguments. Trace arguments and
     * properties that cannot be copied are left out.
     * @throws TimeoutException $timeout passed; the task goes on.
     * @throws TaskTimeoutException
     * @throws CancelledException
     * @throws WorkerError
     * @throws TransferError
     * @throws RemoteException
     */
    public function await(?float $timeout = null): mixed {}

    /**
     * Removes a queued task or interrupts a running one: its finally blocks and destructors run, no catch can
     * stop it, and sleeps and channel waits end at once. True promises that await() throws CancelledException
     * without delay, even while the worker is stuck in a native call. False if the task had ended.
     */
    public function cancel(): bool {}

    public function isDone(): bool {}

    /** Pool::dispatch() calls $callback($this) in the submitting thread once the task has ended. */
    public function onDone(\Closure $callback): void {}

    /** What an ended task printed, if its Task asked to capture it. */
    public function output(): string {}

    /** What the task cost, whether it returned or failed; null until it has ended, or if it never ran. */
    public function metrics(): ?Metrics {}

    /** @implementation-alias TaskPool\Pool::__serialize */
    public function __serialize(): array {}

    /** @implementation-alias TaskPool\Pool::__unserialize */
    public function __unserialize(array $data): void {}
}

/** Results under the futures' keys. Throws the first failure. */
function await_all(iterable $futures, ?float $timeout = null): array {}

/** Yields key => Future as each one ends. */
function as_completed(iterable $futures, ?float $timeout = null): \Iterator {}

/**
 * The key of a Future that has ended, or of a Channel that has a value or is closed.
 * Each call checks every element, so for many futures use as_completed() or Future::onDone().
 * @throws TimeoutException
 */
function select(array $waitables, ?float $timeout = null): int|string {}

/** Connects this thread's waits to an event loop, so that each suspends only its own fiber. See set_waiter(). */
interface Waiter
{
    /**
     * Until unwatch(), keep the loop alive and call $wake() whenever $stream is readable. Do not read or close it.
     * A loop that can tell that nothing else keeps it alive calls $wake(true, $isEmpty) now and then, to find
     * deadlocks. $isEmpty says that it has no other callback at all.
     */
    public function watch(mixed $stream, \Closure $wake): void;

    /** The last suspended wait has ended. */
    public function unwatch(): void;

    /**
     * Suspends the calling fiber, or runs the loop if there is no fiber, until resume($id) or for $timeout seconds.
     * What this throws, the wait throws.
     */
    public function suspend(int $id, ?float $timeout): void;

    /** Ends that call of suspend(), at once or soon. Does nothing if its timeout has ended it already. */
    public function resume(int $id): void;
}

/** Returns the one before. null, as at the start, makes waits block the thread. */
function set_waiter(?Waiter $waiter): ?Waiter {}

/**
 * A FIFO queue for any number of senders and receivers. Pass it to tasks like any value.
 *
 * @strict-properties
 */
final class Channel implements \IteratorAggregate, \Countable
{
    /** @param ?int $capacity 0: send() waits for a receiver. */
    public function __construct(?int $capacity = null) {}

    /**
     * @throws ClosedException
     * @throws TimeoutException
     */
    public function send(mixed $value, ?float $timeout = null): void {}

    /**
     * @throws ClosedException once it is closed and empty.
     * @throws TimeoutException
     */
    public function recv(?float $timeout = null): mixed {}

    public function close(): void {}

    public function isClosed(): bool {}

    public function count(): int {}

    /** Yields values until the channel is closed and empty. */
    public function getIterator(): \Iterator {}

    /** @implementation-alias TaskPool\Pool::__serialize */
    public function __serialize(): array {}

    /** @implementation-alias TaskPool\Pool::__unserialize */
    public function __unserialize(array $data): void {}
}

/**
 * Scalars, strings and arrays stored once and read by every worker. Passing it and get() cost O(1) with threads.
 * It is freed once every handle is gone, and every script or worker that called get() has ended or started afresh.
 *
 * @strict-properties
 */
final class Shared
{
    public function __construct(mixed $value) {}

    public function get(): mixed {}

    /** @implementation-alias TaskPool\Pool::__serialize */
    public function __serialize(): array {}

    /** @implementation-alias TaskPool\Pool::__unserialize */
    public function __unserialize(array $data): void {}
}

/**
 * The iterator behind stream(), settle(), as_completed() and channels. Like a generator, it runs once.
 *
 * @internal Programs rely on \Iterator alone.
 * @strict-properties
 */
final class Sequence implements \Iterator
{
    /** @implementation-alias TaskPool\Future::__construct */
    private function __construct() {}

    public function rewind(): void {}

    public function valid(): bool {}

    public function current(): mixed {}

    public function key(): mixed {}

    public function next(): void {}

    /** @implementation-alias TaskPool\Pool::__serialize */
    public function __serialize(): array {}

    /** @implementation-alias TaskPool\Pool::__unserialize */
    public function __unserialize(array $data): void {}
}

/** @strict-properties */
final class Stats
{
    public readonly Backend $backend;
    public readonly int $workers;
    public readonly int $pending;
    public readonly int $running;
    /** Tasks that returned. With $failed and $cancelled, every task that has ended. */
    public readonly int $completed;
    public readonly int $failed;
    public readonly int $cancelled;
    public readonly int $restarts;
    /** Further attempts that tasks were given. */
    public readonly int $retries;

    /** @implementation-alias TaskPool\Future::__construct */
    private function __construct() {}
}

/**
 * One task's cost. Counters start at zero with each task; measuring never changes what a task computes.
 *
 * @strict-properties
 */
final class Metrics implements \JsonSerializable
{
    public readonly string $label;
    public readonly int $worker;
    public readonly float $queueTime;
    /** From start to end in the worker; $waitTime is the part of it spent blocked on channels and futures. */
    public readonly float $wallTime;
    public readonly float $waitTime;
    /** The CPU clock is read at most once a millisecond: a shorter task reports $wallTime - $waitTime. */
    public readonly float $cpuTime;
    /** Cycle collections that the engine started by itself, the time in them, and the values they freed. */
    public readonly int $gcRuns;
    public readonly float $gcTime;
    public readonly int $gcCollected;
    /** The worker's heap: its highest point above where the task began, what the task left, and its size after. */
    public readonly int $peakBytes;
    public readonly int $retainedBytes;
    public readonly int $heapBytes;
    public readonly int $argumentBytes;
    public readonly int $resultBytes;
    /** Totals for the task; null unless taskpool.trace_allocations=1. */
    public readonly ?int $allocations;
    public readonly ?int $frees;
    public readonly ?int $allocatedBytes;
    public readonly ?int $freedBytes;

    /** @implementation-alias TaskPool\Future::__construct */
    private function __construct() {}

    public function jsonSerialize(): array {}
}

/** @strict-properties */
final class Gauge
{
    public readonly int $live;
    /** Over a moving window of samples. */
    public readonly int $average;
    /** The true high-water mark: a spike between two samples counts. */
    public readonly int $max;
    /** The part of $live that holds data, and the rest: rounding, spare capacity, free space in heaps. */
    public readonly int $used;
    public readonly int $wasted;

    /** @implementation-alias TaskPool\Future::__construct */
    private function __construct() {}
}

/**
 * All memory that the extension holds: 'total', and categories that add up to it exactly:
 * 'code', 'arguments', 'results', 'channels', 'shared', 'scheduler', 'worker_heaps', 'profiler', 'metrics'.
 * @return array<string, Gauge>
 */
function memory(): array {}

/** The gauges, pool statistics and per-label task histograms, in Prometheus's text format. */
function prometheus(): string {}

/**
 * JSON about a queue in Redis.
 *
 * @internal It is for `taskpool status`.
 * @throws ConnectionException
 */
function redis_status(string $address): string {}

/**
 * Runs the task in a fresh worker: a warm-up, then two windows. A one-off cost shows in one, a leak in both.
 * If the task fails, this throws that failure.
 */
function check_leaks(
    callable|Task $task,
    array $args = [],
    int $warmup = 200,
    int $window = 1000,
    \Closure|string|null $bootstrap = null,
): LeakReport {}

/** @strict-properties */
final class LeakReport implements \Stringable
{
    public readonly bool $leaks;
    /** An array counts by its elements here, and not by the room that it has set aside. */
    public readonly int $firstWindowBytes;
    public readonly int $secondWindowBytes;
    public readonly float $bytesPerTask;
    /** Growth in the second window, by gauge category. */
    public readonly array $categories;
    /** What keeps the growth alive, largest first: 'App\Cache::$items' => bytes. */
    public readonly array $holders;
    /** A list of the sizes of the worker's heap, at even steps over both windows. */
    public readonly array $heapSamples;

    /** @implementation-alias TaskPool\Future::__construct */
    private function __construct() {}

    public function __toString(): string {}

    /** The task by which the worker measures itself. */
    private static function measure(bool $findHolders): string {}
}

enum Clock
{
    case Cpu;
    case Wall;
}

/**
 * Samples the PHP stacks of a pool's workers.
 *
 * @strict-properties
 */
final class Profiler
{
    /** @implementation-alias TaskPool\Future::__construct */
    private function __construct() {}

    public static function start(Pool $pool, float $period = 0.01, Clock $clock = \TaskPool\Clock::Cpu): Profiler {}

    public function stop(): Profile {}

    /** Samples every pool that this script makes from now on. */
    public static function startAll(float $period = 0.01, Clock $clock = \TaskPool\Clock::Cpu): Profiler {}

    /** Writes the profile to a file at the end of the script, once its pools have finished. */
    public function saveAtExit(string $path, bool $folded = false): void {}

    /** @implementation-alias TaskPool\Pool::__serialize */
    public function __serialize(): array {}

    /** @implementation-alias TaskPool\Pool::__unserialize */
    public function __unserialize(array $data): void {}
}

/** @strict-properties */
final class Profile
{
    /** @implementation-alias TaskPool\Future::__construct */
    private function __construct() {}

    /**
     * @param resource|string $input
     *     A stream or a file's path.
     * @param bool $lastSnapshot
     *     Keeps only each stack's last count, for aggregations that are never cleared.
     * @throws ParseException
     */
    public static function fromDtrace(mixed $input, bool $lastSnapshot = false): Profile {}

    /** The gzipped profile.proto message that pprof reads. */
    public function toPprof(): string {}

    /** One line a stack, root first: "a;b;c 12". */
    public function toFolded(): string {}

    /** @implementation-alias TaskPool\Pool::__serialize */
    public function __serialize(): array {}

    /** @implementation-alias TaskPool\Pool::__unserialize */
    public function __unserialize(array $data): void {}
}

/** Implemented by everything below. */
interface Failure extends \Throwable {}

/**
 * A value or a callable cannot be copied to or from a worker. The message gives its path, such as
 * $args[0]['db']->handle, and says what to do instead.
 */
final class TransferError extends \Error implements Failure {}

/**
 * The task ended its worker by a fatal error, a memory limit, exit() or a crash. The message has PHP's own, or the
 * exit status or the signal. The worker prints nothing, starts afresh, and counts in Stats::$restarts.
 * Also thrown when no worker can run the task, as after a failed bootstrap, and when a pool cannot start a worker.
 */
final class WorkerError extends \Error implements Failure {}

/** Stands in for a thrown class that the awaiting side cannot load; the message starts with that class's name. */
final class RemoteException extends \Exception implements Failure {}

/** A wait ran out of time; what it waited for goes on. */
final class TimeoutException extends \Exception implements Failure {}

/** A task ran past its Task's timeout and was stopped, as by cancel(). */
final class TaskTimeoutException extends \Exception implements Failure {}

/** The task was cancelled by Future::cancel(), Pool::cancel(), or the timeout of Pool::close(). */
final class CancelledException extends \Exception implements Failure {}

/** The pool or the channel is closed, or belongs to the process that forked this one. */
final class ClosedException extends \Exception implements Failure {}

/** A served pool's socket cannot be reached or listened on, its server refuses this client, or the server was lost. */
final class ConnectionException extends \Exception implements Failure {}

/** Profile::fromDtrace() cannot read or understand its input. */
final class ParseException extends \Exception implements Failure {}
