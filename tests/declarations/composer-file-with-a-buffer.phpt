--TEST--
An output buffer that one of Composer's files opens in a worker ends with the task that loaded it, or before the bootstrap
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;

require __DIR__ . '/files.inc';

write_code('vendor/composer/autoload_real.php', 'function start_composer() { ob_start(); }');
$autoload = 'require_once __DIR__ . "/composer/autoload_real.php"; start_composer();';
require write_code('vendor/autoload.php', $autoload);
ob_end_clean();

foreach ([false, true] as $captures) {
    $pool = new Pool(1);
    $future = $pool->submit(new Task(fn () => print('level ' . ob_get_level() . "\n"), captureOutput: $captures));
    $future->await();
    echo json_encode([$future->output(), $pool->submit('ob_get_level')->await()]), "\n";
}
foreach ([['bootstrap' => fn () => ob_start()], ['teardown' => fn () => null]] as $options) {
    var_dump((new Pool(1, ...$options))->submit('ob_get_level')->await());
}
?>
--EXPECT--
level 1
["",0]
["level 1\n",0]
int(1)
int(0)
