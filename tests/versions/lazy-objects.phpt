--TEST--
A lazy object is initialized before it crosses
--SKIPIF--
<?php

PHP_VERSION_ID >= 80400 || exit('skip needs PHP 8.4');
?>
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

class Report
{
    public $self;

    public function __construct(public string $title)
    {
    }
}

class Draft extends Report
{
}

class Summary extends Report
{
    public function __sleep()
    {
        return ['title'];
    }
}

foreach ([Draft::class, Summary::class] as $name) {
    $copy = there_and_back((new ReflectionClass($name))->newLazyProxy(fn () => new Report('of a parent class')));
    echo $copy::class, " $copy->title\n";
}

$class = new ReflectionClass(Report::class);
$ghost = $class->newLazyGhost(fn ($report) => $report->__construct('ghost'));
$proxy = $class->newLazyProxy(fn () => new Report('proxy'));
echo json_encode(in_worker(fn () => [$ghost->title, $proxy->title])), "\n";
var_dump($class->isUninitializedLazyObject($ghost));

$proxy->self = $proxy;
[$first, $second] = there_and_back([$proxy, $proxy]);
var_dump($first === $second, $first->self === $first);

echo in_worker(fn () => (new ReflectionClass('Report'))->newLazyProxy(fn () => new Report('from a task')))->title, "\n";
show_thrown(fn () => there_and_back($class->newLazyGhost(fn () => throw new LogicException('initializer'))));
?>
--EXPECT--
Draft of a parent class
Summary of a parent class
["ghost","proxy"]
bool(false)
bool(true)
bool(true)
from a task
LogicException: initializer
