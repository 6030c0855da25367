--TEST--
Tasks of a web request get what opcache.preload declared, and the request's $_SERVER
--SKIPIF--
<?php

if (!extension_loaded('Zend OPcache') || !extension_loaded('posix')) {
    exit('skip needs Zend OPcache and posix');
}
?>
--FILE--
<?php

require __DIR__ . '/files.inc';

write_code('Shape.php', 'interface Shape {} trait Named { function name() { return static::class; } }');
write_code('Square.php', 'class Square implements Shape {
    use Named;
    function parts() { return [fn () => "closure", new class { public $kind = "anonymous"; }]; }
}');
$preload = write_code('preload.php', 'require __DIR__ . "/Shape.php"; require __DIR__ . "/Square.php";
    class_alias("Square", "Box");
    function area($side) { return $side * $side; }');
$index = write_code('index.php', '$pool = new TaskPool\Pool(1);
    [$square, $parts, $area, $uri] = $pool
        ->submit(fn () => [new Box(), (new Square())->parts(), area(3), $_SERVER["REQUEST_URI"]])->await();
    echo $square->name(), " ", $parts[0](), " {$parts[1]->kind} $area $uri\n";');

$user = posix_getpwuid(posix_geteuid())['name'];
$settings = ['opcache.enable=1', 'opcache.enable_cli=0', "opcache.preload=$preload", "opcache.preload_user=$user"];
$options = array_merge(...array_map(fn ($setting) => ['-d', $setting], $settings));
$command = php_command(...$options, ...['-S', '127.0.0.1:0', '-t', dirname($index)]);
$server = proc_open($command, [1 => ['pipe', 'w'], 2 => ['redirect', 1]], $pipes);
try {
    preg_match('~http://[\d.:]+~', $line = fgets($pipes[1]), $address) || print($line);
    echo file_get_contents("$address[0]/?first"), file_get_contents("$address[0]/?second");
} finally {
    // Under ThreadSanitizer, which defers signal handlers, the server can outlive a SIGTERM.
    proc_terminate($server, 9);
    proc_close($server);
}
?>
--EXPECT--
Square closure anonymous 9 /?first
Square closure anonymous 9 /?second
