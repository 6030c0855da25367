<?php

declare(strict_types=1);

namespace TaskPool\Laravel;

use Closure;
use Illuminate\Database\Eloquent\Collection;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Queue\SerializesAndRestoresModelIdentifiers;
use ReflectionFunction;

/**
 * Loads the models that a closure has captured again, as Laravel's `process` driver does. A change of driver would
 * otherwise change results: a model that has just been created, for one, lacks its columns' defaults.
 *
 * @internal
 */
final class CapturedModels
{
    use SerializesAndRestoresModelIdentifiers;

    /** @var array<int, true> A closure can capture itself. */
    private array $seen = [];

    /** A closure's variables cannot be replaced, so this changes the objects. They are the task's own copies. */
    public function reload(mixed $value): void
    {
        if (!is_object($value) || isset($this->seen[spl_object_id($value)])) {
            return;
        }
        $this->seen[spl_object_id($value)] = true;
        if ($value instanceof Closure) {
            array_map($this->reload(...), (new ReflectionFunction($value))->getClosureUsedVariables());
        } elseif (self::isStored($value)) {
            /** @var Model|Collection<int, Model> $loaded */
            $loaded = $this->getRestoredPropertyValue($this->getSerializedPropertyValue($value));
            self::overwrite($value, $loaded);
        }
    }

    /** What the database cannot give again stays a copy. The `process` driver fails on it, or drops it. */
    private static function isStored(object $value): bool
    {
        $first = $value instanceof Collection ? $value->first() : $value;
        $isLikeFirst = static fn (mixed $model): bool => $model instanceof Model && $first instanceof Model
            && $model::class === $first::class && $model->getConnectionName() === $first->getConnectionName()
            && $model->exists && isset($model->getAttributes()[$model->getKeyName()]);
        return $value instanceof Collection ? $value->every($isLikeFirst) : $isLikeFirst($value);
    }

    private static function overwrite(object $target, object $source): void
    {
        $copy = static function () use ($target, $source): void {
            $old = get_object_vars($target);
            foreach (get_object_vars($source) as $name => $property) {
                // A readonly property cannot be written again, even with the same value.
                if (($old[$name] ?? null) !== $property) {
                    $target->$name = $property;
                }
            }
        };
        Closure::bind($copy, null, $target instanceof Model ? Model::class : Collection::class)();
    }
}
