--TEST--
Successive requests of PHP-FPM share a served pool, and its workers' Local values
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (PHP_ZTS || PHP_BINDIR !== '/usr/bin' || !is_file('/usr/sbin/php-fpm' . substr(PHP_VERSION, 0, 3))) {
    exit('skip needs the PHP and the php-fpm of Debian');
}
?>
--FILE--
<?php

require __DIR__ . '/fpm.inc';

$server = new Server(1);
file_put_contents($page = "$server->folder/page.php", <<<'PHP'
    <?php
    function square($number) { return $number * $number; }
    $visits = new TaskPool\Local(fn () => new ArrayObject());
    $pool = TaskPool\Pool::connect($_GET['address']);
    echo PHP_SAPI, ' ', implode(',', $pool->map(fn ($number) => square($number), [1, 2, 3])), ' ';
    $visit = fn () => [$visits->get()->append(1), $_SERVER["argv"][1] . count($visits->get())][1];
    echo $pool->submit($visit)->await();
    PHP);
$fpm = new Fpm($server->folder, 2);
for ($i = 0; $i < 3; $i++) {
    echo $fpm->send($page, "address=$server->address")(), "\n";
}
unset($fpm);
echo $server->stop(), "\n";
?>
--EXPECT--
fpm-fcgi 1,4,9 serve1
fpm-fcgi 1,4,9 serve2
fpm-fcgi 1,4,9 serve3
status 0
