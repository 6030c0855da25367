<?php

// What generated value graphs use.
// phpcs:disable PSR1.Classes.ClassDeclaration

enum Suit: string
{
    case Hearts = 'h';
    case Spades = 's';
}

#[AllowDynamicProperties]
class Record
{
    public mixed $open = 'default';
    public int $uninitialized;

    public function __construct(private mixed $hidden = null, protected readonly mixed $fixed = null)
    {
    }

    public function reader(): Closure
    {
        return fn () => $this->hidden;
    }
}

final class Packed
{
    public function __construct(public mixed $open)
    {
    }

    public function __serialize(): array
    {
        return get_object_vars($this);
    }

    public function __unserialize(array $data): void
    {
        $this->open = &$data['open'];
    }
}

final class Sleeper
{
    public function __construct(public mixed $open, private mixed $hidden)
    {
    }

    public function __sleep(): array
    {
        return ['open', 'hidden'];
    }
}

final class Carrier extends Exception
{
    public function __construct(public mixed $load)
    {
    }
}

/** The model of a copy: two graphs are alike if this gives both the same text. It numbers objects and references. */
function describe(mixed $value, array &$seen = []): string
{
    if (is_array($value)) {
        $entries = [];
        foreach ($value as $key => $element) {
            $reference = ReflectionReference::fromArrayElement($value, $key)?->getId();
            $entries[] = (is_int($key) ? $key : "'" . urlencode($key) . "'") . ' => ' . match (true) {
                $reference === null => describe($element, $seen),
                isset($seen["&$reference"]) => '&' . $seen["&$reference"],
                default => '&' . ($seen["&$reference"] = count($seen)) . ' ' . describe($element, $seen),
            };
        }
        return '[' . implode(', ', $entries) . ']';
    }
    if (!is_object($value) || $value instanceof UnitEnum) {
        return is_string($value) && strlen($value) > 40 ? 'md5 ' . md5($value) : var_export($value, true);
    }
    $id = spl_object_id($value);
    if (isset($seen[$id])) {
        return "#$seen[$id]";
    }
    return $value::class . '#' . ($seen[$id] = count($seen)) . describe(match (true) {
        $value instanceof Closure => [
            (new ReflectionFunction($value))->getStaticVariables(),
            (new ReflectionFunction($value))->getClosureThis(),
        ],
        method_exists($value, '__serialize') => $value->__serialize(),
        default => get_mangled_object_vars($value),
    }, $seen);
}

function cargo(TaskPool\Future $future): mixed
{
    try {
        return $future->await();
    } catch (Carrier $carrier) {
        return $carrier->load;
    }
}

/** Writes to every level of what it reads first, which must leave the stored value alone. */
function read_shared(TaskPool\Shared $shared): array
{
    $scribbled = $shared->get();
    array_walk_recursive($scribbled, function (&$leaf) {
        // PHP 8.5 warns when NAN becomes a string.
        is_float($leaf) ? $leaf++ : $leaf .= '!';
    });
    return [describe($copy = $shared->get()), $copy];
}
