<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Carbon\Carbon;
use Carbon\CarbonImmutable;
use Closure;
use Illuminate\Container\Container;
use Illuminate\Contracts\Console\Kernel;
use Illuminate\Database\DatabaseManager;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Database\Eloquent\Relations\Relation;
use Illuminate\Foundation\Application;
use Illuminate\Http\Resources\Json\JsonResource;
use Illuminate\Log\Logger;
use Illuminate\Log\LogManager;
use Illuminate\Pagination\AbstractCursorPaginator;
use Illuminate\Pagination\AbstractPaginator;
use Illuminate\Routing\RouteCollectionInterface;
use Illuminate\Support\Defer\DeferredCallbackCollection;
use Illuminate\Support\Facades\Facade;
use Illuminate\Support\Number;
use Illuminate\Support\Once;
use Illuminate\Support\Str;
use Monolog\ResettableInterface;

/**
 * The application in a worker. It boots once, and after each task it is put back as it was then.
 *
 * Octane gives each request a clone of the container, and then has to tell every service about the clone. Here the
 * container and its services stay the same objects and get their old properties back, which also covers the services
 * of packages that this code does not know.
 *
 * @internal
 */
final class Worker
{
    /** Routes are many and tasks do not change them. Monolog's handlers know which files they have open. */
    private const UNTOUCHED = [RouteCollectionInterface::class, \Monolog\Logger::class];

    /** Container and Facade know the application. A command such as `config:cache` points them to another one. */
    private const WITH_STATIC_STATE = [
        Container::class, Facade::class, Model::class, Relation::class, Number::class,
        AbstractPaginator::class, AbstractCursorPaginator::class, JsonResource::class,
    ];

    private static self $current;

    private readonly Connections $connections;
    private readonly string $timeZone;
    private readonly string $dateLocale;
    private Snapshot $snapshot;

    /** Whether the last reset is unfinished. A timeout or a cancel can stop a task in the middle of it. */
    private bool $needsReset = false;

    /** The call of submit() or map() that the last task came from. */
    private ?int $call = null;

    /** @var array<class-string<Model>, true> The classes of the models that came with that call. */
    private array $arrivedModels = [];

    /** @var array<class-string<Model>, true> */
    private array $modelsAtSnapshot;

    /** @param list<mixed> $kept */
    private function __construct(private readonly Application $app, private readonly array $kept)
    {
        $this->connections = new Connections($app->make(DatabaseManager::class));
        $this->timeZone = date_default_timezone_get();
        $this->dateLocale = Carbon::getLocale();
        $app->forgetScopedInstances();
        Facade::clearResolvedInstances();
        $this->takeSnapshot();
    }

    public static function boot(string $file): void
    {
        /** @var Application $app */
        $app = require $file;
        $app->make(Kernel::class)->bootstrap();
        /** @var list<string> $keep */
        $keep = config('taskpool.keep', []);
        self::$current = new self($app, array_map($app->make(...), $keep));
    }

    public static function hasBooted(): bool
    {
        return isset(self::$current);
    }

    /** @param mixed $context It is no TaskContext if the client is not a Laravel application. */
    public static function around(Closure $task, mixed $context): mixed
    {
        return self::$current->run($task, $context instanceof TaskContext ? $context : null);
    }

    private function run(Closure $task, ?TaskContext $context): mixed
    {
        // A model that comes with a task boots its class on arrival, before the context is there, and a reset undoes
        // that. Without a new boot, a model that the items of a map() share would lose its events and global scopes.
        $arrived = array_diff_key(self::bootedModels(), $this->modelsAtSnapshot);
        $this->arrivedModels = $context?->call === $this->call ? $this->arrivedModels + $arrived : $arrived;
        $this->call = $context?->call;
        if ($this->needsReset || $arrived !== []) {
            $this->reset();
        }
        $succeeded = false;
        try {
            $this->needsReset = true;
            $context?->applyTo($this->app);
            foreach (array_keys($this->arrivedModels) as $class) {
                new $class();
            }
            $result = Exceptions::detaching($task);
            $succeeded = true;
            return $result;
        } finally {
            try {
                $this->finish($succeeded);
            } finally {
                $this->reset();
            }
        }
    }

    /** Does what the task has put off until its end, as Laravel does after a command. */
    private function finish(bool $succeeded): void
    {
        // What is done next must not vanish with a transaction that the task has left open.
        $this->connections->rollBack();
        if ($this->app->resolved(DeferredCallbackCollection::class)) {
            $this->app->make(DeferredCallbackCollection::class)
                ->invokeWhen(static fn (object $callback): bool => $succeeded || ($callback->always ?? false));
        }
        rescue($this->app->terminate(...));
    }

    private function reset(): void
    {
        $this->needsReset = true;
        $this->connections->release();
        $this->flushLogs();
        $this->snapshot->restore();
        Facade::clearResolvedInstances();
        Once::flush();
        Str::flushCache();
        date_default_timezone_set($this->timeZone);
        Carbon::setTestNow();
        CarbonImmutable::setTestNow();
        if (Carbon::getLocale() !== $this->dateLocale) {
            Carbon::setLocale($this->dateLocale);
        }
        if ($this->connections->renew()) {
            $this->takeSnapshot();
        }
        $this->needsReset = false;
    }

    private function flushLogs(): void
    {
        foreach ($this->app->resolved('log') ? $this->app->make(LogManager::class)->getChannels() : [] as $channel) {
            $logger = $channel instanceof Logger ? $channel->getLogger() : null;
            if ($logger instanceof ResettableInterface) {
                $logger->reset();
            }
        }
    }

    private function takeSnapshot(): void
    {
        $this->snapshot = new Snapshot($this->app, $this->kept, self::UNTOUCHED, self::WITH_STATIC_STATE);
        $this->modelsAtSnapshot = self::bootedModels();
    }

    /** @return array<class-string<Model>, true> */
    private static function bootedModels(): array
    {
        /** @var array<class-string<Model>, true> */
        return (new \ReflectionProperty(Model::class, 'booted'))->getValue();
    }
}
