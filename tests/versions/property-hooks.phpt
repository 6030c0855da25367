--TEST--
Property hooks run in tasks, and not while an object is copied
--SKIPIF--
<?php

PHP_VERSION_ID >= 80400 || exit('skip needs PHP 8.4');
?>
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

class Person
{
    public static $hookCalls = 0;

    public string $name {
        set => ucfirst($value) . '.' . self::$hookCalls++;
    }

    public string $loud {
        get => strtoupper($this->name);
    }

    public Closure $task {
        get => fn () => $this->loud . __PROPERTY__;
    }
}

class Pupil extends Person
{
    public string $loud {
        get => parent::$loud::get() . '!';
    }
}

$pupil = new Pupil();
$pupil->name = 'ann';
compare_copies([$pupil]);
echo json_encode(in_worker(fn () => [$pupil->name, $pupil->loud, Person::$hookCalls])), "\n";
echo in_worker($pupil->task), "\n";
echo in_worker(fn () => ($pupil->name = 'bob') ? $pupil : null)->loud, "\n";
echo in_worker(fn () => new class {
    public int $answer {
        get => (fn () => 42)();
    }
})->answer, "\n";
?>
--EXPECT--
1 of 1 agree
["Ann.0","ANN.0!",0]
ANN.0!
BOB.0!
42
