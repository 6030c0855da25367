<?php

declare(strict_types=1);

namespace TaskPool\Symfony;

use Closure;
use Symfony\Component\HttpKernel\KernelInterface;
use TaskPool\Framework\Pools;
use TaskPool\Pool;
use WeakMap;
use WeakReference;

/**
 * Makes the bundle's services.
 *
 * @internal
 */
final class Factory
{
    /** @var array<int, WeakReference<Injector>> An inline pool copies its $around, which so cannot hold a service. */
    private static array $injectors = [];

    /** @var WeakMap<Pools, Pool> */
    private static WeakMap $pools;

    /** @param array<string, mixed> $options */
    public static function pools(
        KernelInterface $kernel,
        ?string $address,
        #[\SensitiveParameter] ?string $secret,
        int $workers,
        array $options,
    ): Pools {
        [$class, $environment, $debug] = [$kernel::class, $kernel->getEnvironment(), $kernel->isDebug()];
        $bootstrap = static fn () => Worker::boot(new $class($environment, $debug));
        return new Pools($address, $secret, $workers, $options, $bootstrap, Worker::around(...));
    }

    public static function pool(Pools $pools, Injector $injector): Pool
    {
        if (!$pools->isInline()) {
            self::$pools ??= new WeakMap();
            return self::$pools[$pools] ??= $pools->open();
        }
        // Each user gets its own inline pool. Tasks that a task submits to its own pool would skip $around.
        $id = spl_object_id($injector);
        self::$injectors[$id] = WeakReference::create($injector);
        return $pools->open(static function (Closure $task, mixed $context, Closure $callable, array $args) use ($id) {
            $injector = self::$injectors[$id]->get() ?? throw new \LogicException('The kernel has been shut down');
            return $injector->call($task, $callable, $args);
        });
    }
}
