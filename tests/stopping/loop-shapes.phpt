--TEST--
A loop is unwound even if its interrupts always land at the same opcode
--FILE--
<?php

use TaskPool\Channel;

require __DIR__ . '/stopping.inc';

$loops = [
    'interpolation' => 'for ($i = 0; true; $i++) $text = "a{$i}b";',
    'silence' => 'while (true) @$rows["x"];',
    'element' => 'while (true) $rows["x"]["y"] = md5($data);',
    'property' => 'for ($row = new stdClass(); true;) $row->hash = md5($data);',
    'silenced call' => 'while (true) $hash = @md5($data);',
    'argument' => 'while (true) max(crc32($data) + 1, 1);',
    'statement in a branch' => 'while (true) { if ($data) md5($data); "a{$data[0]}b"; }',
    'conditional argument' => 'for ($same = strrev($data); true;) max($data === $same ? 1 : 2, 3);',
    'named argument' => 'for ($call = fn ($a, $b) => 1; true;) $call(b: 1, a: md5($data));',
    'generator' => 'foreach ((function () use ($data) { while (true) yield md5($data); })() as $hash);',
    'channel' => 'foreach ($jobs as $job) $rows[$job] = md5($data);',
];
cancel_each(array_map(fn ($loop) => function (Channel $started, Channel $log) use ($loop) {
    $data = str_repeat('x', 1 << 20);
    array_map(($jobs = new Channel())->send(...), range(1, 5000));
    try {
        eval('$started->send(true); ' . $loop);
    } finally {
        $log->send('finally');
    }
}, $loops));
?>
--EXPECT--
interpolation: CancelledException, finally, next task ran
silence: CancelledException, finally, next task ran
element: CancelledException, finally, next task ran
property: CancelledException, finally, next task ran
silenced call: CancelledException, finally, next task ran
argument: CancelledException, finally, next task ran
statement in a branch: CancelledException, finally, next task ran
conditional argument: CancelledException, finally, next task ran
named argument: CancelledException, finally, next task ran
generator: CancelledException, finally, next task ran
channel: CancelledException, finally, next task ran
