--TEST--
Pools work in successive requests of PHP-FPM, whose process is never forked to be a worker
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (PHP_ZTS || PHP_BINDIR !== '/usr/bin' || !is_file('/usr/sbin/php-fpm' . substr(PHP_VERSION, 0, 3))) {
    exit('skip needs the PHP and the php-fpm of Debian');
}
?>
--FILE--
<?php

require __DIR__ . '/processes.inc';

function record(int $type, string $content)
{
    return pack('CCnnxx', 1, $type, 1, strlen($content)) . $content;
}

/** The body of the answer to one FastCGI request. */
function request(string $socket, string $script, string $query = '')
{
    $parameters = '';
    foreach (['SCRIPT_FILENAME' => $script, 'REQUEST_METHOD' => 'GET', 'QUERY_STRING' => $query] as $name => $value) {
        $parameters .= pack('NN', strlen($name) | 1 << 31, strlen($value) | 1 << 31) . $name . $value;
    }
    [$begin, $params, $stdin, $stdout] = [1, 4, 5, 6];
    $stream = stream_socket_client("unix://$socket");
    stream_set_timeout($stream, 30);
    fwrite($stream, record($begin, pack('nx6', 1)) . record($params, $parameters));
    fwrite($stream, record($params, '') . record($stdin, ''));
    for ($answer = ''; strlen($header = stream_get_contents($stream, 8)) === 8;) {
        ['type' => $type, 'size' => $size, 'padding' => $padding] = unpack('x/Ctype/x2/nsize/Cpadding', $header);
        $content = substr(stream_get_contents($stream, $size + $padding), 0, $size);
        $answer .= $type === $stdout ? $content : '';
    }
    return explode("\r\n\r\n", $answer, 2)[1] ?? 'no answer';
}

$folder = temporary_folder();
file_put_contents("$folder/fpm.conf", <<<CONF
    [global]
    error_log = $folder/log
    [test]
    listen = $folder/socket
    pm = static
    pm.max_children = 1
    security.limit_extensions = .php .inc
    CONF);
file_put_contents("$folder/who.php", <<<'PHP'
    <?php echo getmypid(), ' ', (new TaskPool\Pool(1))->submit('readlink', '/proc/self/exe')->await();
    PHP);
$script = dirname(__DIR__) . '/endings/request.inc';
$server = new Child(
    'exec /usr/sbin/php-fpm' . substr(PHP_VERSION, 0, 3) . ' ' . getenv('TEST_PHP_EXTRA_ARGS')
    . ' --nodaemonize --allow-to-run-as-root --fpm-config ' . escapeshellarg("$folder/fpm.conf"),
);
try {
    wait_until(fn () => str_contains((string) @file_get_contents("$folder/log"), 'ready to handle connections'));
    $first = request("$folder/socket", "$folder/who.php");
    foreach (['plain', 'blocked', 'death', 'fatal', 'uncaught', 'plain'] as $index => $end) {
        echo "$end: ", request("$folder/socket", $script, "end=$end&n=" . $index + 1), "\n";
    }
    echo $first, "\n";
    var_dump(request("$folder/socket", "$folder/who.php") === $first);
} finally {
    // Unlike a kill, this has the master end its child.
    $server->signal(15);
    echo $server->finish(), "\n";
}
?>
--EXPECTF--
plain: fpm-fcgi 1 []
blocked: fpm-fcgi 5 []
death: fpm-fcgi 14 [] exit(1) was called [task: %s]
fatal: fpm-fcgi 30 []
uncaught: fpm-fcgi 55 []
plain: fpm-fcgi 91 []
%d /usr/bin/php8.%d
bool(true)
status 0
