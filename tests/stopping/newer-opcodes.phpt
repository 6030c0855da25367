--TEST--
Loops in frameless calls, property hooks and lazy objects are unwound
--SKIPIF--
<?php

PHP_VERSION_ID >= 80400 || exit('skip needs PHP 8.4');
?>
--FILE--
<?php

use TaskPool\Channel;

require __DIR__ . '/stopping.inc';

$loops = [
    'one operand' => 'while (true) trim($data . " ");',
    'two operands' => 'while (true) preg_match("/x+y|z/", substr($data, 1, 2000));',
    'three operands' => 'while (true) $text = str_replace(chr(120), "y" . $data[0], $data . "z");',
    'as an argument' => 'while (true) crc32(str_replace("x", "y", $data));',
    'hook' => '$row = new class { public $n { get => md5($this->n . "x"); set => trim($value . " "); } };
        while (true) $row->n = [$row->n, $data][1];',
    'lazy object' => '$class = new ReflectionClass(new class { public $hash; });
        while (true) $class->newLazyGhost(function ($ghost) use ($data) { $ghost->hash = md5($data); })->hash;',
];
cancel_each(array_map(fn ($loop) => function (Channel $started, Channel $log) use ($loop) {
    $data = str_repeat('x', 1 << 20);
    try {
        eval('$started->send(true); ' . $loop);
    } finally {
        $log->send('finally');
    }
}, $loops));
?>
--EXPECT--
one operand: CancelledException, finally, next task ran
two operands: CancelledException, finally, next task ran
three operands: CancelledException, finally, next task ran
as an argument: CancelledException, finally, next task ran
hook: CancelledException, finally, next task ran
lazy object: CancelledException, finally, next task ran
