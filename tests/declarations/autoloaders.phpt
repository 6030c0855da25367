--TEST--
Registered autoloaders work in workers, whenever they were registered
--FILE--
<?php

require __DIR__ . '/files.inc';

class Loader
{
    public function __construct(private array $paths)
    {
        spl_autoload_register([$this, 'load']);
    }

    private function load($class)
    {
        isset($this->paths[$class]) && require $this->paths[$class];
    }
}

function load_by_function($class)
{
    $class === 'Generated' && eval('class Generated {}');
}

in_worker('time');
$folder = dirname(write_code('Child.php', 'class Child extends Base { public $where = "child"; }'));
write_code('Base.php', 'class Base { static $ready = false; } Base::$ready = true;');
write_code('Unwanted.php', 'class Unwanted {}');
$byName = fn ($class) => is_file("$folder/$class.php") && require "$folder/$class.php";
spl_autoload_register($byName);
new Loader(['Mapped' => write_code('other/mapped.php', 'class Mapped {}')]);
spl_autoload_register('load_by_function');

var_dump(class_exists('Base'), in_worker(fn () => Base::$ready));
var_dump(class_exists('Child', false), in_worker(fn () => new Child())->where);
var_dump(in_worker(fn () => [new Mapped(), new Generated()]) == [new Mapped(), new Generated()]);

spl_autoload_unregister($byName);
var_dump(in_worker('class_exists', 'Unwanted'));

spl_autoload_register(fn ($class) => throw new LogicException("no $class"));
show_thrown(fn () => in_worker(fn () => new Absent()));
?>
--EXPECT--
bool(true)
bool(true)
bool(false)
string(5) "child"
bool(true)
bool(false)
LogicException: no Absent
