<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Closure;
use ReflectionClass;
use ReflectionProperty;

/**
 * The properties of an object and of all that it leads to, which restore() puts back into the same objects.
 *
 * An array that has not been written to is still the same array, so comparing it takes no time, whatever its size.
 *
 * @internal
 */
final class Snapshot
{
    /** Arrays are searched for objects only this deep, since one with a reference can contain itself. */
    private const ARRAY_DEPTH = 6;

    /** Static properties that only save work, and are worth keeping. */
    private const CACHES = '/Cache$|^(classAttributes|guardableColumns)$/';

    /** @var list<array{object, array<mixed>}> */
    private array $objects = [];

    /** @var list<array{ReflectionProperty, mixed}> */
    private array $statics = [];

    /** @var array<int, true> */
    private array $seen = [];

    /**
     * @param list<mixed> $keptObjects These are left alone, with what only they lead to.
     * @param list<class-string> $keptClasses So are the objects of these.
     * @param list<class-string> $classes The static properties of these are restored too.
     */
    public function __construct(object $root, array $keptObjects, private readonly array $keptClasses, array $classes)
    {
        $this->seen = array_fill_keys(array_map(spl_object_id(...), array_filter($keptObjects, is_object(...))), true);
        $this->addObject($root);
        foreach ($classes as $class) {
            foreach ((new ReflectionClass($class))->getProperties(ReflectionProperty::IS_STATIC) as $property) {
                if ($property->isInitialized() && !preg_match(self::CACHES, $property->name)) {
                    $this->statics[] = [$property, $property->getValue()];
                }
            }
        }
    }

    public function restore(): void
    {
        foreach ($this->objects as [$object, $properties]) {
            if (get_mangled_object_vars($object) !== $properties) {
                self::restoreObject($object, $properties);
            }
        }
        foreach ($this->statics as [$property, $value]) {
            $property->setValue(null, $value);
        }
    }

    private function addObject(object $object): void
    {
        if (isset($this->seen[spl_object_id($object)]) || $this->isKept($object)) {
            return;
        }
        $this->seen[spl_object_id($object)] = true;
        $properties = get_mangled_object_vars($object);
        // If a task closed such a resource and opened another, restoring would bring back the closed one.
        if (array_filter($properties, is_resource(...)) === []) {
            $this->objects[] = [$object, $properties];
            $this->addArray($properties, self::ARRAY_DEPTH);
        }
    }

    /** @param array<mixed> $values */
    private function addArray(array $values, int $depth): void
    {
        foreach ($values as $value) {
            if (is_object($value)) {
                $this->addObject($value);
            } elseif (is_array($value) && $depth > 0) {
                $this->addArray($value, $depth - 1);
            }
        }
    }

    private function isKept(object $object): bool
    {
        foreach ($this->keptClasses as $class) {
            if ($object instanceof $class) {
                return true;
            }
        }
        $class = new ReflectionClass($object);
        // PHP's own classes keep their state out of reach, and a lazy object cannot be made lazy again.
        return ($class->isInternal() && !$object instanceof \stdClass)
            || $object instanceof \Composer\Autoload\ClassLoader
            || (method_exists($class, 'isUninitializedLazyObject') && $class->isUninitializedLazyObject($object));
    }

    /** @param array<mixed> $properties */
    private static function restoreObject(object $object, array $properties): void
    {
        $now = get_mangled_object_vars($object);
        foreach ($properties + $now as $key => $value) {
            $existed = array_key_exists($key, $properties);
            if ($existed && array_key_exists($key, $now) && $now[$key] === $value) {
                continue;
            }
            // The key of a private property is "\0Class\0name", and that of a protected one "\0*\0name".
            $parts = explode("\0", (string) $key);
            $name = array_pop($parts);
            /** @var class-string $scope */
            $scope = count($parts) > 1 && $parts[1] !== '*' ? implode("\0", array_slice($parts, 1)) : $object::class;
            if (!property_exists($scope, $name) || !(new ReflectionProperty($scope, $name))->isReadOnly()) {
                self::writer($scope)($object, $name, $existed, $value);
            }
        }
    }

    /**
     * Returns a function that sets or unsets a property from inside that class.
     *
     * @param class-string $scope
     */
    private static function writer(string $scope): Closure
    {
        $write = static function (object $object, string $name, bool $exists, mixed $value): void {
            if ($exists) {
                $object->$name = $value;
            } else {
                unset($object->$name);
            }
        };
        return $scope === \stdClass::class ? $write : Closure::bind($write, null, $scope);
    }
}
