--TEST--
A profiled script sees what it would see on its own
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/cli.inc';
enter_scratch_directory();

file_put_contents('app.php', <<<'PHP'
    #!/usr/bin/env php
    <?php
    declare(strict_types=1);
    $mine = 'global';
    $names = ['argv', 'argc', 'PHP_SELF', 'SCRIPT_NAME', 'SCRIPT_FILENAME', 'PATH_TRANSLATED'];
    $server = array_map(fn ($name) => $_SERVER[$name], $names);
    $globals = array_values(preg_grep('/^_/', array_keys($GLOBALS), PREG_GREP_INVERT));
    echo json_encode([$argv, $argc, $GLOBALS['mine'], getopt('', ['output:']), spl_autoload_functions()]), "\n";
    echo json_encode([$server, $globals, ini_get('memory_limit'), set_error_handler(null)]), "\n";
    PHP);
$command = "app.php --output x --help 'a b'";
$alone = shell_exec(php_with_extension() . " $command");
taskpool("profile $command > profiled");
echo strtok($alone, "\n"), "\n";
echo file_get_contents('profiled') === $alone ? "the same\n" : $alone . file_get_contents('profiled');
?>
--EXPECT--
[0]
[["app.php","--output","x","--help","a b"],5,"global",{"output":"x"},[]]
the same
