<?php

declare(strict_types=1);

namespace TaskPool\Symfony;

use Doctrine\ORM\EntityManagerInterface;
use Doctrine\ORM\Query\Filter\SQLFilter;
use ReflectionProperty;

/**
 * The SQL filters that an entity manager has after booting. Clearing a manager leaves its filters as they are, so one
 * task's tenant would decide which rows the next task finds.
 *
 * @internal
 */
final class Filters
{
    private readonly string $hash;

    /** @var array<string, mixed> The parameters of each enabled filter, by its name. */
    private readonly array $enabled;

    public function __construct(private readonly EntityManagerInterface $manager)
    {
        $this->hash = $manager->getFilters()->getHash();
        $this->enabled = array_map(self::parameters()->getValue(...), $manager->getFilters()->getEnabledFilters());
    }

    public function restore(): void
    {
        $filters = $this->manager->getFilters();
        if ($filters->getHash() === $this->hash) {
            return;
        }
        array_map($filters->disable(...), array_keys(array_diff_key($filters->getEnabledFilters(), $this->enabled)));
        foreach ($this->enabled as $name => $parameters) {
            self::parameters()->setValue($filters->enable($name), $parameters);
        }
        $filters->setFiltersStateDirty();
    }

    /** A filter's own methods cannot list its parameters, nor remove one. */
    private static function parameters(): ReflectionProperty
    {
        return new ReflectionProperty(SQLFilter::class, 'parameters');
    }
}
