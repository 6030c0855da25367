<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Illuminate\Concurrency\ConcurrencyManager;
use Illuminate\Contracts\Foundation\Application;
use Illuminate\Support\Facades\App;
use Laravel\Octane\Contracts\DispatchesTasks;
use TaskPool\Framework\Pools;
use TaskPool\Pool;
use TaskPool\TransferError;

use function TaskPool\worker_id;

/** Gives Laravel the Concurrency driver `taskpool`, the service TaskPool\Pool, and `artisan taskpool:serve`. */
final class ServiceProvider extends \Illuminate\Support\ServiceProvider
{
    private const CONFIG = __DIR__ . '/../../config/taskpool.php';

    /** The container does not hold it, since Octane drops what a request has put there. */
    private ?Pool $pool = null;

    public function register(): void
    {
        $this->mergeConfigFrom(self::CONFIG, 'taskpool');
        $this->app->bind(Pools::class, self::pools(...));
        $this->app->bind(Pool::class, $this->pool(...));
        $this->callAfterResolving(ConcurrencyManager::class, static function (ConcurrencyManager $manager): void {
            $manager->extend('taskpool', fn (): Driver => new Driver());
        });
        if (interface_exists(DispatchesTasks::class) && !class_exists('Swoole\Http\Server')) {
            $this->app->bindIf(DispatchesTasks::class, OctaneDispatcher::class);
        }
    }

    public function boot(): void
    {
        if ($this->app->runningInConsole()) {
            $this->publishes([self::CONFIG => $this->app->configPath('taskpool.php')], 'taskpool-config');
            $this->commands([ServeCommand::class]);
        }
    }

    /**
     * The container holds this provider, and so cannot be copied into a task either. Otherwise a query builder would
     * take a copy of the whole application along, as long as no connection was open yet.
     */
    public function __serialize(): never
    {
        throw new TransferError(
            "Laravel's container cannot be transferred, nor can a query builder, a connection or a service that holds "
            . 'it. Make that inside the task, or have it injected',
        );
    }

    private function pool(Application $app): Pool
    {
        if ($this->pool !== null && !$this->pool->isClosed()) {
            return $this->pool;
        }
        // Artisan makes the application's commands first, and one of them may ask for the pool.
        $isServer = App::runningConsoleCommand('taskpool:serve');
        $pool = $app->make(Pools::class)->open(Exceptions::detaching(...), mayConnect: !$isServer);
        if (worker_id() !== null) {
            if (!Worker::hasBooted()) {
                // A service that is made while booting lasts for all tasks, so its pool must stay open.
                return $pool;
            }
            // What a task has submitted must end before the application is reset.
            $app->terminating($pool->close(...));
        }
        return $this->pool = $pool;
    }

    private static function pools(Application $app): Pools
    {
        /** @var array{address: ?string, secret: ?string, workers: int|string, options: array<string, mixed>} $config */
        $config = config('taskpool')
            ?? throw new \LogicException('The cached config has no settings for taskpool: run `artisan config:cache`');
        $file = $app->bootstrapPath('app.php');
        return new Pools(
            $config['address'],
            $config['secret'],
            (int) $config['workers'],
            $config['options'],
            bootstrap: static fn () => Worker::boot($file),
            around: Worker::around(...),
            context: TaskContext::capture(...),
        );
    }
}
