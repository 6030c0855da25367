--TEST--
Copying a constant may load classes and change settings, and the task gets those too
--FILE--
<?php

require __DIR__ . '/../declarations/files.inc';

class Lazy
{
    public $part;

    public function __construct(private int $number)
    {
    }

    public function __serialize(): array
    {
        require_once write_code("Part$this->number.php", "class Part$this->number {}");
        $_ENV['LAST'] = $this->number;
        ini_set('precision', $this->number);
        return ['part' => new ("Part$this->number")()];
    }

    public function __unserialize(array $data): void
    {
        $this->part = $data['part'];
    }
}

in_worker('time');
foreach ([5, 6, 7] as $number) {
    define("LAZY_$number", new Lazy($number));
    $read = fn () => [constant("LAZY_$number")->part::class, $_ENV['LAST'], ini_get('precision')];
    echo implode(' ', in_worker($read)), "\n";
}
?>
--EXPECT--
Part5 5 5
Part6 6 6
Part7 7 7
