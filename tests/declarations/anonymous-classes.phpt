--TEST--
An anonymous class is the same class on both sides
--FILE--
<?php

require __DIR__ . '/files.inc';

interface Named
{
}

function make($name)
{
    return new class ($name) extends stdClass implements Named {
        public function __construct(private string $name)
        {
        }

        public function __invoke()
        {
            return $this->name;
        }

        public function task()
        {
            return fn () => "$this->name's closure";
        }
    };
}

echo in_worker(make('invoked')), ', ', in_worker(make('Ann')->task()), "\n";
var_dump(in_worker('make', 'there')::class === make('here')::class);
var_dump(in_worker(fn ($object) => $object::class === make('there')::class, make('here')));

$task = fn () => new class implements Named {
    public $value = 'made in a task';
};
var_dump(in_worker($task)->value, in_worker($task)::class === $task()::class);

$pair = require write_code('pair.php', 'return [new class { const N = 1; }, new class { const N = 2; }];');
echo json_encode([in_worker(fn () => $pair[1]::N . $pair[0]::N), there_and_back($pair) == $pair]), "\n";

class_alias($pair[1]::class, 'Second');
var_dump(in_worker(fn () => $pair[1] instanceof Second));

$theirs = write_code('theirs.php', 'echo "runs once\n"; return new class { public $from = "a file of the worker"; };');
echo in_worker(fn () => require $theirs)->from, "\n";
?>
--EXPECT--
invoked, Ann's closure
bool(true)
bool(true)
string(14) "made in a task"
bool(true)
["21",true]
bool(true)
runs once
a file of the worker
