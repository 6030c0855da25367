<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Illuminate\Console\Command;
use Symfony\Component\Console\Attribute\AsCommand;
use TaskPool\Framework\Pools;

#[AsCommand('taskpool:serve', 'Run the workers that requests and commands send their tasks to')]
final class ServeCommand extends Command
{
    /** @var string */
    protected $signature = 'taskpool:serve {address? : Where to listen; by default the configured address}';

    public function handle(Pools $pools): void
    {
        $address = $this->argument('address');
        $pools->serve(is_string($address) ? $address : null, $this->line(...));
    }
}
