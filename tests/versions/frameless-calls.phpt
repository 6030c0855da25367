--TEST--
Calls that PHP 8.4 compiles without a frame, or to an opcode, work in tasks
--FILE--
<?php

require __DIR__ . '/../declarations/files.inc';

$text = ' a-b ';
compare_calls([
    'global' => fn () => [trim($text), str_replace('-', '+', $text), implode(',', [$text, 1]), min(strlen($text), 9)],
    'sprintf' => fn () => sprintf('%s and %d', $text, strpos($text, 'b')),
    'namespaced' => eval('namespace Plain; return fn () => [trim($text), substr($text, 1, 1)];'),
    'shadowed' => require write_code('own.php', 'namespace Own;
        $task = fn () => trim($text);
        if (true) { function trim($text) { return "own"; } }
        return $task;'),
]);
show_thrown(fn () => in_worker(fn ($list) => trim($list), []));
?>
--EXPECT--
4 of 4 agree
TypeError: trim(): Argument #1 ($string) must be of type string, array given
