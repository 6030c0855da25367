--TEST--
Objects keep every kind of property, and no constructor runs
--FILE--
<?php

use TaskPool\Backend;

require __DIR__ . '/compare.inc';

class Base
{
    private $hidden = 'base';
    protected ?int $typed = 1;

    public function hide($value)
    {
        $this->hidden = $value;
        return $this;
    }
}

#[AllowDynamicProperties]
class Thing extends Base
{
    public static $constructed = 0;
    public int $uninitialized;
    public readonly int $later;
    public $removed = 'default';
    private $hidden = 'child';

    public function __construct(public readonly array $fixed = [1])
    {
        self::$constructed++;
    }

    public function __set($name, $value)
    {
        $this->$name = "set $value";
    }

    public function __clone()
    {
        echo "cloned\n";
    }

    public function finish()
    {
        return $this->later = 2;
    }
}

readonly class Money
{
    public function __construct(private float $amount, public Suit $suit)
    {
    }
}

enum Suit: string
{
    case Hearts = 'h';
}

enum Unit
{
    case One;
}

$changed = (new Thing())->hide('changed');
$changed->dynamic = 'once';
unset($changed->removed);
compare_copies([new Thing(), $changed, new Money(1, Suit::Hearts), [Unit::One, Backend::Auto]]);
var_dump(Thing::$constructed, in_worker(fn () => Thing::$constructed));
var_dump(in_worker(fn ($suit) => $suit === Suit::Hearts, Suit::Hearts), there_and_back(Unit::One) === Unit::One);

$copy = there_and_back($changed);
var_dump($copy->finish());
show_thrown(fn () => $copy->fixed = []);
show_thrown(fn () => $copy->uninitialized);
show_thrown(fn () => $copy->uninitialized = 'text');
?>
--EXPECTF--
4 of 4 agree
int(2)
int(0)
bool(true)
bool(true)
int(2)
Error: Cannot modify readonly property Thing::$fixed
Error: Typed property Thing::$uninitialized must not be accessed before initialization
TypeError: Cannot assign string to property Thing::$uninitialized of type int
