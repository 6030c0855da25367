--TEST--
Of 100,000 tasks of mixed tenants, with failures and stops among them, none sees another's tenant
--FILE--
<?php

use TaskPool\{CancelledException, Channel, Pool};

require __DIR__ . '/../pool/gate.inc';

final class Tenant
{
    public static ?string $current = null;
}

$pool = new Pool(2, context: fn () => Tenant::$current, around: function (Closure $task, string $tenant) {
    $left = Tenant::$current;
    try {
        Tenant::$current = $tenant;
        return $left === null ? $task() : "$left was left behind";
    } finally {
        Tenant::$current = null;
    }
});
$started = new Channel();
$counts = ['right' => 0, 'wrong' => 0, 'failed' => 0, 'stopped' => 0];
for ($round = 0; $round < 100; $round++) {
    $futures = [];
    for ($i = 0; $i < 1000; $i++) {
        Tenant::$current = 'tenant ' . $i % 7;
        $futures[] = $future = $pool->submit(match (true) {
            $i === 500 => fn () => $started->send(true) . sleep(100),
            $i % 100 === 1 => fn () => throw new DomainException(Tenant::$current),
            default => fn () => Tenant::$current,
        });
        if ($i === 500) {
            $started->recv();
            $future->cancel();
        }
    }
    foreach ($futures as $i => $future) {
        try {
            $counts[$future->await() === 'tenant ' . $i % 7 ? 'right' : 'wrong']++;
        } catch (DomainException $error) {
            $counts[$error->getMessage() === 'tenant ' . $i % 7 ? 'failed' : 'wrong']++;
        } catch (CancelledException) {
            $counts['stopped']++;
        }
    }
}
show($counts);
?>
--EXPECT--
{"right":98900,"wrong":0,"failed":1000,"stopped":100}
