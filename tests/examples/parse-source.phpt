--TEST--
PHP-Parser's trees come back from workers as they are at home
--SKIPIF--
<?php

if (!is_file('/usr/share/php/PhpParser/autoload.php') || !extension_loaded('tokenizer')) {
    echo 'skip needs php-parser and the tokenizer';
}
?>
--FILE--
<?php

require __DIR__ . '/examples.inc';

echo run_example('parse-source', folder_with([
    'a.php' => '<?php /** Doc. */ class A { function one() {} function two() { return fn () => 1.5; } }',
    'broken.php' => '<?php class {',
    'deep/sum.php' => '<?php trait B { function three() { return ' . str_repeat('1 + ', 100) . '1; } }',
    'notes.txt' => '<?php class C { function ignored() {} }',
]));
?>
--EXPECTF--
broken.php: Syntax error, %s on line 1
3 methods in 3 files
serial:   %d ms
parallel: %d ms on %d workers, with the same result
