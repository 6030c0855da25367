--TEST--
Addresses, secrets and passwords are checked and never shown, also by the commands
--SKIPIF--
<?php

require __DIR__ . '/redis.inc';
skip_without_redis();
?>
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/redis.inc';

ini_set('zend.exception_ignore_args', '0');
ini_set('zend.exception_string_param_max_len', '1000');

function attempt(#[SensitiveParameter] string $address, #[SensitiveParameter] ?string $secret = SECRET)
{
    try {
        echo Pool::connect($address, $secret, 0.3)->submit('strrev', 'detcennoc')->await(), "\n";
    } catch (Throwable $error) {
        echo preg_replace('/^.*\): /', '', $error->getMessage()), "\n";
        preg_match('/hunter|thirty-two/', (string) $error) && print "disclosed: $error\n";
    }
}

$queue = new Queue();
$place = "127.0.0.1:$queue->port";
foreach (['', '?queue=', '?queue=a{b}', '/x?queue=a', '0000?queue=a', '?queue=a&lease=0', '?queue=a&ca=x'] as $end) {
    attempt("redis://:hunter@$place$end");
}
attempt($queue->address, null);
attempt($queue->address, str_repeat('x', 31) . "\r\n");
attempt($queue->address);
$queue->call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lru');
attempt($queue->address);
$queue->call('CONFIG', 'SET', 'maxmemory-policy', 'noeviction');

echo "-- a user who may touch only the queue's keys\n";
$queue->call('ACL', 'SETUSER', 'app', 'on', '>hunter/@2', '~taskpool:{test}:*', '+@all', '-@dangerous', '+info');
$queue->call('ACL', 'SETUSER', 'default', '>another');
attempt($queue->address);
attempt("redis://app:hunter3@$place?queue=test");
$queue->address = "redis://app:hunter/@2@$place/3?queue=test";
file_put_contents("$queue->folder/secret", "\u{feff}" . SECRET . "\r\n");
$server = $queue->command(
    ['serve', '--workers', '1', '--secret-file', "$queue->folder/secret", "redis://app@$place/3?queue=test"],
    ['TASKPOOL_REDIS_PASSWORD' => 'hunter/@2'],
);
wait_until(fn () => $queue->status()['servers']);
attempt($queue->address);
attempt("redis://app:hunter%2F%402@$place/3?queue=test", SECRET . "\n");
attempt($queue->address, strrev(SECRET));
$queue->call('SELECT', 3);
$key = 'taskpool:{old}:0123456789abcdef:server-1';
$queue->call('SET', $key, 'taking');
$facts = json_encode(['build' => 'PHP 7.4'] + $queue->status()['servers'][0]);
$queue->call('HSET', 'taskpool:{old}:servers', $key, $facts);
attempt("redis://:another@$place/3?queue=old");

echo "-- commands\n";
file_put_contents("$queue->folder/wide", "\xff\xfe" . chunk_split(SECRET, 1, "\0"));
$commands = [
    $queue->command(['serve', $queue->address], ['TASKPOOL_SECRET' => '']),
    $queue->command(['serve', '--secret-file', SECRET, $queue->address]),
    $queue->command(['serve', '--secret-file', "$queue->folder/wide", $queue->address]),
    $queue->command(['serve', '--workers=1', "redis://app:hunter3@$place?queue=test"], ['TASKPOOL_SECRET' => SECRET]),
    $queue->command(['status', 'extra', $queue->address]),
    $queue->command(['status', $queue->address]),
];
$metrics = $queue->command(['status', '--prometheus', $queue->address])->finish();
foreach ($commands as $command) {
    echo preg_replace('/ \| Try .*?\'\./', '', $command->finish()), "\n";
}
$lines = preg_grep('/^taskpool_(served_(servers|rej)|workers\b)|hunter|thirty-two/', explode(' | ', $metrics));
echo implode("\n", $lines), "\n";
?>
--EXPECTF--
Argument #1 ($address) must be like redis://[user:password@]host[:port][/db]?queue=NAME
Argument #1 ($address) must have a queue name of 1 to 128 letters, digits and . _ - :
Argument #1 ($address) must have a queue name of 1 to 128 letters, digits and . _ - :
Argument #1 ($address) must be like redis://[user:password@]host[:port][/db]?queue=NAME
Argument #1 ($address) must be like redis://[user:password@]host[:port][/db]?queue=NAME
Argument #1 ($address) must have a lease of 0.5 to 3600 seconds
Argument #1 ($address) can have only the options queue, lease and expiry, and with rediss:// also ca, cert and key
Argument #2 ($secret) must have 32 bytes or more for a Redis address, as from `openssl rand -hex 32`
Argument #2 ($secret) must have 32 bytes or more for a Redis address, as from `openssl rand -hex 32`
Cannot connect to redis://127.0.0.1:%d?queue=test: no server is serving that queue
Cannot connect to redis://127.0.0.1:%d?queue=test: this Redis may evict tasks: its maxmemory-policy is allkeys-lru, and must be noeviction
-- a user who may touch only the queue's keys
Cannot connect to redis://127.0.0.1:%d?queue=test: Redis said: NOAUTH %s
Cannot connect to redis://127.0.0.1:%d?queue=test: Redis did not accept the user and password
connected
connected
Cannot connect to redis://127.0.0.1:%d/3?queue=test: no server of that queue has this client's secret
Cannot connect to redis://127.0.0.1:%d/3?queue=old: no server of that queue has this client's build: the client is PHP 8.%s, and a server is PHP 7.4
-- commands
taskpool: Redis needs a secret: set TASKPOOL_SECRET, or give --secret-file | status 2
taskpool: cannot read the secret file: No such file or directory | status 1
taskpool: the secret file is in UTF-16: save it as UTF-8 | status 1
taskpool: Cannot serve redis://127.0.0.1:%d?queue=test: Redis did not accept the user and password | status 1
taskpool: unexpected argument 'redis://***@127.0.0.1:%d/3?queue=test' | status 2
servers:   1 | clients:   0 | queued:    0 | workers:   1 | running:   0 | completed: %d | failed:    0 | restarts:  0 | rejected:  0 | server:    %s:%d, taking, 0 of 1 running, group %x, PHP 8.%s | status 0
taskpool_workers{server="%s"%S} 1
taskpool_served_servers 1
taskpool_served_rejected_total 0
