--TEST--
__serialize(), __sleep() and their counterparts run as for serialize()
--FILE--
<?php

require __DIR__ . '/compare.inc';

class Modern
{
    public $stream = STDIN;
    public $peer;
    public $trips = 0;

    public function __serialize()
    {
        return ['trips' => $this->trips, 5 => $this->peer];
    }

    public function __unserialize($data)
    {
        [$this->trips, $this->peer] = [$data['trips'] + 1, $data[5]];
    }
}

class Sleeper
{
    public $dropped = 'default';
    public $woken = [];

    public function __construct(private $kept, protected $child = null)
    {
        $this->dropped = STDIN;
    }

    public function __sleep()
    {
        return ['kept', 'child'];
    }

    public function __wakeup()
    {
        $this->woken = [$this->kept, $this->child?->woken];
    }
}

class Fussy
{
    public function __construct(private $side)
    {
    }

    public function __serialize()
    {
        return $this->side === 'out' ? throw new LogicException('not out') : [];
    }

    public function __unserialize($data)
    {
        throw new LogicException('not in');
    }
}

$modern = new Modern();
$modern->peer = [$modern, fn () => 'closure'];
$copy = there_and_back($modern);
echo json_encode([$copy->trips, $copy->peer[0] === $copy, $copy->peer[1]()]), "\n";
echo json_encode(there_and_back(new Sleeper('outer', new Sleeper('inner')))), "\n";

$declareOld = fn () => @eval('class Old implements Serializable {
    public $text = "there";
    public function serialize() { return "$this->text and"; }
    public function unserialize($text) { $this->text = "$text back"; }
}');
$declareOld();
in_worker($declareOld);
echo there_and_back(new Old())->text, "\n";

show_thrown(fn () => the_pool()->submit('is_object', new Fussy('out')));
show_thrown(fn () => in_worker('is_object', new Fussy('in')));
show_thrown(fn () => in_worker(fn () => new Fussy('out')));
show_thrown(fn () => in_worker(fn () => new Fussy('in')));
?>
--EXPECT--
[2,true,"closure"]
{"dropped":"default","woken":["outer",["inner",null]]}
there and back and back
LogicException: not out
LogicException: not in
LogicException: not out
LogicException: not in
