--TEST--
rediss:// checks the certificate and its host, or says what to install
--SKIPIF--
<?php

require __DIR__ . '/redis.inc';
skip_without_redis();
exec('command -v openssl') || die('skip openssl is not installed');
?>
--FILE--
<?php

use TaskPool\{ConnectionException, Pool};

require __DIR__ . '/redis.inc';

function expect_refusal(string $address, string $cause)
{
    try {
        Pool::connect($address, SECRET);
        echo "connected to $address\n";
    } catch (ConnectionException $error) {
        echo str_contains($error->getMessage(), $cause) ? '' : "{$error->getMessage()}\n";
    }
}

$port = free_port();
if (!is_built('with TLS')) {
    expect_refusal("rediss://127.0.0.1:$port?queue=test", 'built without TLS. Install a hiredis that has hiredis_ssl');
    exit("as built\n");
}
$pem = temporary_folder() . '/certificate.pem';
exec("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 1 "
    . "-addext subjectAltName=IP:127.0.0.1 -keyout $pem.key -out $pem 2>&1");
$files = ['--tls-cert-file', $pem, '--tls-key-file', "$pem.key", '--tls-ca-cert-file', $pem];
$queue = new Queue('', ['--tls-port', $port, ...$files]);
$queue->address = "rediss://127.0.0.1:$port?queue=test&ca=$pem&cert=$pem&key=$pem.key";
$server = $queue->serve();
$pool = $queue->connect();
$text = random_bytes(20_000_000);
$pool->submit('strrev', $text)->await() === strrev($text) || print "the text differs\n";
$pool->map('abs', range(1, 2000), batchSize: 1) === range(1, 2000) || print "the results differ\n";
expect_refusal(str_replace('127.0.0.1', 'localhost', $queue->address), 'TLS failed: hostname mismatch');
expect_refusal("rediss://127.0.0.1:$port?queue=test", 'signed certificate');
expect_refusal("rediss://127.0.0.1:$port?queue=test&ca=$pem.missing", 'the file that `ca` names');
expect_refusal("rediss://127.0.0.1:$port?queue=test&ca=$pem", 'Cannot connect');
echo "as built\n";
?>
--EXPECT--
as built
