--TEST--
With __serialize() alone, properties are set as unserialize() sets them
--FILE--
<?php

class Base
{
    private $level = 1;

    public function raise()
    {
        $this->level = 5;
    }
}

#[AllowDynamicProperties]
class Derived extends Base
{
    private $level = 2;

    public function __serialize()
    {
        return (array) $this + ['extra' => 1];
    }

    public function __set($name, $value)
    {
        echo "__set() ran\n";
    }
}

$object = new Derived();
$object->raise();
echo json_encode((new TaskPool\Pool(1))->submit(fn () => array_values((array) $object))->await()), "\n";
?>
--EXPECT--
[5,2,1]
