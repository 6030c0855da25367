<?php

declare(strict_types=1);

namespace TaskPool\Symfony;

use Symfony\Component\DependencyInjection\Argument\ServiceLocatorArgument;
use Symfony\Component\DependencyInjection\Compiler\CompilerPassInterface;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Reference;

/**
 * Gives the Injector every service that autowiring could find. Which of them tasks will ask for is not known when the
 * container is compiled, and it would otherwise remove or hide the private ones.
 *
 * @internal
 */
final class InjectorPass implements CompilerPassInterface
{
    /** A class's name, alone or with that of a parameter. */
    private const TYPE = '/^\w+(\\\\\w+)+( \$\w+)?$/';

    public function process(ContainerBuilder $container): void
    {
        $services = [];
        foreach ([...$container->getDefinitions(), ...$container->getAliases()] as $id => $entry) {
            if (!preg_match(self::TYPE, $id) || $entry->isDeprecated() || !self::isUsable($container, $id)) {
                continue;
            }
            // With this, a service that cannot be autowired fails the task that asks for it, and not the compilation.
            $services[$id] = new Reference($id, ContainerBuilder::RUNTIME_EXCEPTION_ON_INVALID_REFERENCE);
        }
        $container->getDefinition(Injector::ID)->setArguments([new ServiceLocatorArgument($services)]);
    }

    private static function isUsable(ContainerBuilder $container, string $id): bool
    {
        while ($container->hasAlias($id)) {
            $id = (string) $container->getAlias($id);
        }
        $definition = $container->hasDefinition($id) ? $container->getDefinition($id) : null;
        return $definition !== null && !$definition->isAbstract() && !$definition->isDeprecated()
            && !$definition->hasTag('container.excluded');
    }
}
