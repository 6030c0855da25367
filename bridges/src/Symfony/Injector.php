<?php

declare(strict_types=1);

namespace TaskPool\Symfony;

use Closure;
use Psr\Container\ContainerInterface;
use ReflectionFunction;
use ReflectionNamedType;
use ReflectionParameter;
use Symfony\Component\DependencyInjection\Attribute\Target;

/**
 * Calls a task with a service for each parameter that its arguments leave open.
 *
 * @internal
 */
final class Injector
{
    public const ID = 'taskpool.injector';

    public function __construct(private readonly ContainerInterface $services)
    {
    }

    /** @param array<mixed> $args */
    public function call(Closure $task, Closure $callable, array $args): mixed
    {
        $services = [];
        foreach ((new ReflectionFunction($callable))->getParameters() as $position => $parameter) {
            $isOpen = !array_key_exists($position, $args) && !array_key_exists($parameter->name, $args);
            $id = $isOpen && !$parameter->isVariadic() ? $this->serviceFor($parameter) : null;
            if ($id !== null) {
                $services[$parameter->name] = $this->services->get($id);
            }
        }
        // Called from here, the arguments would be checked under this file's strict types, unlike any other task's.
        return $services === [] ? $task() : (new ReflectionFunction($callable))->invokeArgs([...$args, ...$services]);
    }

    private function serviceFor(ReflectionParameter $parameter): ?string
    {
        $type = $parameter->getType();
        if (!$type instanceof ReflectionNamedType || $type->isBuiltin()) {
            return null;
        }
        $ids = [$type->getName() . ' $' . Target::parseName($parameter)];
        if ($parameter->getAttributes(Target::class) === []) {
            $ids[] = $type->getName();
        }
        foreach ($ids as $id) {
            if ($this->services->has($id)) {
                return $id;
            }
        }
        return $parameter->isOptional() ? null : throw new \ArgumentCountError(
            "The task has no argument for \${$parameter->name}, and there is no service " . end($ids),
        );
    }
}
