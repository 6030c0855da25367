<?php

declare(strict_types=1);

namespace TaskPool\Symfony;

use Symfony\Component\Console\Attribute\AsCommand;
use Symfony\Component\Console\Command\Command;
use Symfony\Component\Console\Input\InputArgument;
use Symfony\Component\Console\Input\InputInterface;
use Symfony\Component\Console\Output\OutputInterface;
use TaskPool\Framework\Pools;

#[AsCommand('taskpool:serve', 'Run the workers that requests and commands send their tasks to')]
final class ServeCommand extends Command
{
    public function __construct(private readonly Pools $pools)
    {
        parent::__construct();
    }

    protected function configure(): void
    {
        $this->addArgument('address', InputArgument::OPTIONAL, 'Where to listen; by default the configured address');
    }

    protected function execute(InputInterface $input, OutputInterface $output): int
    {
        $address = $input->getArgument('address');
        $this->pools->serve(is_string($address) ? $address : null, $output->writeln(...));
        return self::SUCCESS;
    }
}
