<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Closure;
use Illuminate\Database\Connection;
use Illuminate\Database\DatabaseManager;
use PDO;

/**
 * Keeps a worker's database connections open from task to task, but only those that the application's own config made.
 *
 * A kept Connection is part of the worker's Snapshot. There it has a closure in place of each PDO, as Laravel's
 * connections have before their first query, and that closure gets the PDO from a KeptPdo.
 *
 * @internal
 */
final class Connections
{
    /** @var list<string> */
    private readonly array $configured;

    /** @var array<string, Connection> */
    private array $kept = [];

    /** @var array<string, array{?KeptPdo, ?KeptPdo}> For each kept connection, those for writing and reading. */
    private array $pdos = [];

    /** @var array<string, true> The connections that are to be made anew from the config, and then kept. */
    private array $changed = [];

    public function __construct(private readonly DatabaseManager $manager)
    {
        $this->configured = array_map(strval(...), array_keys((array) config('database.connections')));
        foreach ($manager->getConnections() as $name => $connection) {
            $this->keep($name, $connection);
        }
        $this->changed = array_diff_key([$manager->getDefaultConnection() => true], $this->kept);
        $this->renew();
    }

    public function rollBack(): void
    {
        foreach ($this->all() as $connection) {
            try {
                $connection->rollBack(0);
                // The task may have begun one behind Laravel's back.
                $pdo = $connection->getRawPdo();
                if ($pdo instanceof PDO && $pdo->inTransaction()) {
                    $pdo->rollBack();
                }
            } catch (\Throwable) {
                // The database rolls back what a closed connection has left.
                $connection->setPdo(null);
            }
        }
    }

    /** Is called before the snapshot is restored. */
    public function release(): void
    {
        $this->rollBack();
        foreach ($this->kept as $name => $connection) {
            foreach ([$connection->getRawPdo(), $connection->getRawReadPdo()] as $index => $current) {
                if ($this->pdos[$name][$index]?->takeBack($current) === false) {
                    $this->changed[$name] = true;
                }
            }
        }
        foreach ($this->manager->getConnections() as $name => $connection) {
            if ($connection !== ($this->kept[$name] ?? null)) {
                $connection->disconnect();
                if (in_array(explode('::', $name)[0], $this->configured, true)) {
                    $this->changed[$name] = true;
                }
            }
        }
    }

    /** Is called after the snapshot is restored. Returns whether a new snapshot is needed. */
    public function renew(): bool
    {
        [$names, $this->changed] = [array_keys($this->changed), []];
        foreach ($names as $name) {
            try {
                $isKept = isset($this->kept[$name]);
                $this->keep($name, $isKept ? $this->manager->reconnect($name) : $this->manager->connection($name));
            } catch (\Throwable) {
                // The config may be a mere template that tasks fill in. A task that needs it as it is gets the error.
                $this->manager->purge($name);
                unset($this->kept[$name], $this->pdos[$name]);
            }
        }
        return $names !== [];
    }

    private function keep(string $name, Connection $connection): void
    {
        $this->kept[$name] = $connection;
        $keep = static fn (PDO|Closure|null $source): ?KeptPdo => $source === null ? null : new KeptPdo($source);
        [$write, $read] = $this->pdos[$name] = [$keep($connection->getRawPdo()), $keep($connection->getRawReadPdo())];
        $connection->setPdo($write?->lender)->setReadPdo($read?->lender);
    }

    /** @return list<Connection> */
    private function all(): array
    {
        return [...array_values($this->kept), ...array_values($this->manager->getConnections())];
    }
}
