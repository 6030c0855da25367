--TEST--
Workers see the entry script's declarations, and do not run its top level
--FILE--
<?php

require __DIR__ . '/files.inc';

echo "top level\n";

const GREETING = 'hello';
define('COMPUTED', ['pid' => getmypid()]);

interface Shape
{
    public const SIDES = 4;
}

trait Counts
{
    public static $made = 0;

    public function describe()
    {
        return static::class . static::SIDES;
    }
}

enum Size: int implements Shape
{
    use Labels;

    case Large = 2;

    public const DEFAULT = self::Large;
}

trait Labels
{
    public function label()
    {
        return $this->name;
    }
}

abstract class Polygon implements Shape
{
    use Counts;
}

final class Square extends Polygon
{
    public function __construct(public Size $size = Size::DEFAULT)
    {
    }
}

const UNIT = new Square();
class_alias(Square::class, 'Box');

function calls()
{
    static $calls = 0;
    return ++$calls;
}

compare_calls([
    fn () => [GREETING, COMPUTED, UNIT, UNIT->size === Size::Large],
    fn () => [(new Box())->describe(), Size::from(2)->label(), Size::cases()],
    fn () => [interface_exists('Shape'), trait_exists('Counts'), enum_exists('Size'), function_exists('calls')],
    fn () => [(new ReflectionClass('Square'))->getStartLine(), class_exists('Nowhere')],
]);

$global = Square::$made = calls();
echo json_encode(in_worker(fn () => [$GLOBALS['global'] ?? null, Square::$made++, calls()])), "\n";
echo json_encode(in_worker(fn () => [Square::$made, calls()])), "\n";
?>
--EXPECT--
top level
4 of 4 agree
[null,0,1]
[1,2]
