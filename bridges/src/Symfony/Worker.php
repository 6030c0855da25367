<?php

declare(strict_types=1);

namespace TaskPool\Symfony;

use Closure;
use Doctrine\DBAL\Connection;
use Doctrine\ORM\EntityManagerInterface;
use Doctrine\Persistence\ManagerRegistry;
use Symfony\Component\DependencyInjection\ContainerInterface;
use Symfony\Component\ErrorHandler\ErrorHandler;
use Symfony\Component\HttpKernel\KernelInterface;
use Symfony\Contracts\Service\ResetInterface;

/**
 * The kernel in a worker. It boots once, and its services are reset after each task.
 *
 * @internal
 */
final class Worker
{
    private static self $current;

    private readonly Injector $injector;
    private readonly ?ResetInterface $resetter;
    private readonly ?ManagerRegistry $doctrine;

    /** @var list<Filters> */
    private array $filters = [];

    /** Whether the last reset is unfinished. A timeout or a cancel can stop a task in the middle of it. */
    private bool $needsReset = false;

    private function __construct(ContainerInterface $container)
    {
        $optional = ContainerInterface::NULL_ON_INVALID_REFERENCE;
        $injector = $container->get(Injector::ID);
        $resetter = $container->get('services_resetter', $optional);
        // Only a service that has been made is reset. This one clears the entity managers, and replaces closed ones.
        $doctrine = $container->get('doctrine', $optional);
        assert($injector instanceof Injector);
        $this->injector = $injector;
        $this->resetter = $resetter instanceof ResetInterface ? $resetter : null;
        $this->doctrine = $doctrine instanceof ManagerRegistry ? $doctrine : null;
        foreach ($this->doctrine?->getManagers() ?? [] as $manager) {
            if ($manager instanceof EntityManagerInterface) {
                $this->filters[] = new Filters($manager);
            }
        }
    }

    public static function boot(KernelInterface $kernel): void
    {
        // As in bin/console, the kernel then sets this handler up to log warnings, or to throw them.
        ErrorHandler::register();
        $kernel->boot();
        self::$current = new self($kernel->getContainer());
    }

    /** @param array<mixed> $args */
    public static function around(Closure $task, mixed $context, Closure $callable, array $args): mixed
    {
        $worker = self::$current;
        if ($worker->needsReset) {
            $worker->reset();
        } elseif ($worker->doctrine instanceof ResetInterface) {
            // The last result was copied after the reset, and copying a lazy entity loads it into its manager.
            $worker->doctrine->reset();
        }
        try {
            $worker->needsReset = true;
            return $worker->injector->call($task, $callable, $args);
        } finally {
            $worker->reset();
        }
    }

    private function reset(): void
    {
        foreach ($this->doctrine?->getConnections() ?? [] as $connection) {
            if ($connection instanceof Connection && $connection->isConnected()) {
                self::rollBack($connection);
            }
        }
        $this->resetter?->reset();
        foreach ($this->filters as $filters) {
            $filters->restore();
        }
        $this->needsReset = false;
    }

    private static function rollBack(Connection $connection): void
    {
        try {
            // Without auto-commit a new transaction begins at once, so this counts and does not wait for level 0.
            for ($level = $connection->getTransactionNestingLevel(); $level > 0; $level--) {
                $connection->rollBack();
            }
            // The task may have begun one behind Doctrine's back.
            $native = $connection->getNativeConnection();
            if ($connection->isAutoCommit() && $native instanceof \PDO && $native->inTransaction()) {
                $native->rollBack();
            }
        } catch (\Throwable) {
            // The database rolls back what a closed connection has left, and the next query connects again.
            $connection->close();
        }
    }
}
