--TEST--
Tasks keep no user or group that the submitter has given up
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!extension_loaded('posix') || posix_geteuid() !== 0) {
    exit('skip needs root');
}
if (is_sanitized()) {
    exit('skip a sanitizer cannot inspect a process that has changed its user');
}
?>
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

const NOBODY = 65534;

function identity()
{
    return json_encode([posix_getuid(), posix_geteuid(), posix_getgid(), posix_getegid(), posix_getgroups()]) . "\n";
}

posix_initgroups('nobody', 4321);
$pool = new Pool(1, teardown: fn () => print('teardown: ' . identity()));
$pool->submit('identity')->await();

posix_seteuid(NOBODY);
echo 'for a while: ', $pool->submit('posix_geteuid')->await(), "\n";
posix_seteuid(0);
echo 'and back: ', $pool->submit('posix_geteuid')->await(), "\n";

$idle = new Pool(1, teardown: fn () => print('idle teardown: ' . identity()));
$idle->submit('identity')->await();
$gate = new Channel(1);
$blocker = $pool->submit(fn () => $gate->recv());
$queued = $pool->submit('identity');

posix_setgid(NOBODY);
posix_initgroups('nobody', NOBODY);
posix_setuid(NOBODY);
$gate->send(true);
echo 'queued before: ', $queued->await();
$idle->close();
echo 'submitted after: ', $pool->submit('identity')->await();
var_dump($pool->submit('posix_seteuid', 0)->await());
$pool->close();
?>
--EXPECT--
for a while: 65534
and back: 0
queued before: [65534,65534,65534,65534,[65534]]
idle teardown: [65534,65534,65534,65534,[65534]]
submitted after: [65534,65534,65534,65534,[65534]]
bool(false)
teardown: [65534,65534,65534,65534,[65534]]
