--TEST--
Xdebug's coverage counts the lines of an inline task
--SKIPIF--
<?php

is_file(ini_get('extension_dir') . '/xdebug.so') || exit('skip needs Xdebug');
?>
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

$path = temporary_folder() . '/covered.php';
file_put_contents($path, <<<'PHP'
    <?php
    xdebug_start_code_coverage();
    (new TaskPool\Pool())->submit(function (int $n) {
        usleep(100);
        if ($n > 5) {
            $n = 0;
        }
        return $n;
    }, 1)->await();
    echo implode(' ', array_intersect(array_keys(xdebug_get_code_coverage()[__FILE__]), range(4, 8)));
    PHP);
passthru(php_command('-dzend_extension=xdebug', '-dxdebug.mode=coverage', '-dtaskpool.backend=inline', $path));
?>
--EXPECT--
4 5 8
