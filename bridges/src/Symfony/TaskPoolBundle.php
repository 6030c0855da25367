<?php

declare(strict_types=1);

namespace TaskPool\Symfony;

use Symfony\Component\Config\Definition\Configurator\DefinitionConfigurator;
use Symfony\Component\DependencyInjection\Compiler\PassConfig;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Loader\Configurator\ContainerConfigurator;
use Symfony\Component\DependencyInjection\Reference;
use Symfony\Component\HttpKernel\Bundle\AbstractBundle;
use TaskPool\Framework\Pools;
use TaskPool\Pool;

/** Gives Symfony the service TaskPool\Pool, and `console taskpool:serve`. */
final class TaskPoolBundle extends AbstractBundle
{
    protected string $extensionAlias = 'taskpool';

    public function configure(DefinitionConfigurator $definition): void
    {
        $settings = $definition->rootNode()->children();
        $settings->scalarNode('address')->defaultValue('%env(default::TASKPOOL_ADDRESS)%')
            ->info('Where taskpool:serve listens. Without it, each request or command starts workers of its own.');
        $settings->scalarNode('secret')->defaultValue('%env(default::TASKPOOL_SECRET)%')
            ->info('For Redis only: 32 bytes or more, with which tasks and results are signed.');
        $settings->integerNode('workers')->min(1)->defaultValue(8)->info('The most tasks that run at once.');
        $settings->arrayNode('options')->info('Further arguments of TaskPool\Pool.')->variablePrototype();
    }

    /** @param array<mixed> $config */
    public function loadExtension(array $config, ContainerConfigurator $container, ContainerBuilder $builder): void
    {
        $builder->register('taskpool.pools', Pools::class)
            ->setFactory([Factory::class, 'pools'])
            ->setArguments([
                new Reference('kernel'),
                $config['address'],
                $config['secret'],
                $config['workers'],
                $config['options'],
            ]);
        $builder->register(Pool::class, Pool::class)
            ->setFactory([Factory::class, 'pool'])
            ->setShared(false)
            ->setArguments([new Reference('taskpool.pools'), new Reference(Injector::ID)]);
        $builder->register(Injector::ID, Injector::class)->setPublic(true);
        $builder->register('taskpool.serve', ServeCommand::class)
            ->setArguments([new Reference('taskpool.pools')])
            ->addTag('console.command');
    }

    public function build(ContainerBuilder $container): void
    {
        // It comes late, to see the services that other passes add.
        $container->addCompilerPass(new InjectorPass(), PassConfig::TYPE_BEFORE_OPTIMIZATION, -500);
    }
}
