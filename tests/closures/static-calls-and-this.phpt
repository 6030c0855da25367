--TEST--
A static call takes $this along only if it reaches an instance method
--FILE--
<?php

class Base
{
    public $factor = 3;

    public function scale($n)
    {
        return $n * $this->factor;
    }

    public static function double($n)
    {
        return 2 * $n;
    }
}

final class Service extends Base
{
    public $pool;

    public function staticTask()
    {
        return fn ($n) => self::double($n) + static::double($n) + DateTime::createFromFormat('U', '5')->format('U');
    }

    public function instanceTask()
    {
        return fn ($n) => (fn () => parent::scale($n))();
    }
}

$pool = new TaskPool\Pool(1);
$service = new Service();
var_dump($pool->submit($service->instanceTask(), 2)->await());
$service->pool = $pool;
var_dump($pool->submit($service->staticTask(), 2)->await());
?>
--EXPECT--
int(6)
int(13)
