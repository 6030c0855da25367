<?php

declare(strict_types=1);

namespace TaskPool\Framework;

use Closure;
use TaskPool\Backend;
use TaskPool\Pool;

use function TaskPool\worker_id;

/**
 * Makes the pools that an application's settings describe. The bridges to Laravel and Symfony share it.
 *
 * @internal
 */
final class Pools
{
    private readonly ?string $address;
    private readonly ?string $secret;

    /**
     * @param array<string, mixed> $options Further named arguments of Pool's constructor.
     * @param Closure(): void $bootstrap Boots the application in a worker.
     */
    public function __construct(
        ?string $address,
        #[\SensitiveParameter] ?string $secret,
        private readonly int $workers,
        private readonly array $options,
        private readonly Closure $bootstrap,
        private readonly Closure $around,
        private readonly ?Closure $context = null,
    ) {
        // Composer has checked only the command line's PHP, and PHP-FPM has ini files of its own.
        if (!extension_loaded('taskpool')) {
            throw new \LogicException('The taskpool extension is not loaded in this PHP (' . PHP_SAPI . ')');
        }
        // A line such as `TASKPOOL_ADDRESS=` in a .env file gives an empty string.
        $this->address = $address === '' ? null : $address;
        $this->secret = $secret === '' ? null : $secret;
        if (($options['concurrency'] ?? 1) !== 1) {
            throw new \ValueError('The concurrency must be 1, since the tasks of a worker share one application');
        }
    }

    /**
     * Whether tasks are to run in this very application. In a worker they must: a pool for each worker would multiply
     * the workers, and waiting for the served pool could deadlock.
     */
    public function isInline(): bool
    {
        return worker_id() !== null || ini_get('taskpool.backend') === 'inline'
            || ($this->options['backend'] ?? null) === Backend::Inline;
    }

    /** @param bool $mayConnect If false, the address is ignored. */
    public function open(?Closure $inlineAround = null, bool $mayConnect = true): Pool
    {
        if ($this->isInline()) {
            // Inline tasks take turns when one sleeps, and would then get each other's user or transaction.
            return new Pool(worker_id() === null ? $this->workers : 1, backend: Backend::Inline, around: $inlineAround);
        }
        if ($this->address !== null && $mayConnect) {
            return Pool::connect($this->address, $this->secret, context: $this->context);
        }
        // A request or a command should boot only as many workers as it keeps busy.
        return $this->start($this->options + ['minWorkers' => 0, 'context' => $this->context]);
    }

    /**
     * Returns after SIGTERM or SIGINT.
     *
     * @param Closure(string): mixed $say
     */
    public function serve(?string $address, Closure $say): void
    {
        $address ??= $this->address
            ?? throw new \ValueError('There is no address to serve: pass one, or set TASKPOOL_ADDRESS');
        if ($this->isInline()) {
            throw new \ValueError('The inline backend cannot be served, since it resets nothing between tasks');
        }
        $pool = $this->start($this->options);
        // An application that cannot boot is to fail the server's start, and not its first task.
        $pool->submit(static fn (): bool => true)->await();
        $say('Serving ' . preg_replace('~//.*@~', '//', $address));
        $pool->serve($address, $this->secret);
        $pool->close();
    }

    /** @param array<string, mixed> $options */
    private function start(array $options): Pool
    {
        $own = ['bootstrap' => $this->bootstrap, 'around' => $this->around];
        // @phpstan-ignore argument.type (The constructor checks what the settings give.)
        return new Pool(...$options + ['workers' => $this->workers], ...$own);
    }
}
