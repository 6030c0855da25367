<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Closure;
use PDO;
use WeakReference;

/**
 * Holds a connection's PDO between tasks. During a task only the connection does, so that disconnecting closes it.
 *
 * @internal
 */
final class KeptPdo
{
    /** What the connection has in place of the PDO until a task needs that. */
    public readonly Closure $lender;

    private readonly bool $canConnect;
    private ?PDO $idle = null;

    /** @var ?WeakReference<PDO> */
    private ?WeakReference $lent = null;

    public function __construct(PDO|Closure $source)
    {
        $this->idle = $source instanceof PDO ? $source : null;
        $connect = $source instanceof Closure ? $source : null;
        $this->lender = function () use ($connect): PDO {
            /** @var PDO $pdo */
            $pdo = $this->idle ?? $this->lent?->get() ?? $connect?->__invoke();
            [$this->idle, $this->lent] = [null, WeakReference::create($pdo)];
            return $pdo;
        };
        $this->canConnect = $connect !== null;
    }

    /**
     * Any other PDO than the one that was lent may lead to some tenant's database, so it is not kept.
     *
     * @param mixed $current What the connection has at the end of a task.
     * @return bool Whether the next task can get a PDO.
     */
    public function takeBack(mixed $current): bool
    {
        if ($current !== $this->lender) {
            $this->idle = $current instanceof PDO && $current === $this->lent?->get() ? $current : null;
        }
        if ($this->idle === null) {
            $this->lent = null;
        }
        return $this->idle !== null || $this->canConnect;
    }
}
