--TEST--
A captured task keeps what Composer's files wrote before they killed its worker
--FILE--
<?php

use TaskPool\Pool;
use TaskPool\Task;
use TaskPool\WorkerError;

require __DIR__ . '/files.inc';

$bootstrap = fn () => $GLOBALS['started'] = ob_start();
$pool = new Pool(1, bootstrap: $bootstrap, ini: ['display_errors' => '0', 'log_errors' => '0']);
$pool->submit('time')->await();

// The worker's replacement loads this before its bootstrap, and lives.
write_code('vendor/composer/autoload_real.php', 'function start_composer() {
    if (isset($GLOBALS["started"])) {
        echo "plain, ";
        ob_start();
        echo "buffered";
        eval("function strlen() {}");
    }
}');
require write_code('vendor/autoload.php', 'require_once __DIR__ . "/composer/autoload_real.php"; start_composer();');

$future = $pool->submit(new Task(fn () => start_composer(), captureOutput: true));
try {
    $future->await();
} catch (WorkerError) {
    var_dump($future->output());
}
$pool->close();
?>
--EXPECT--
string(15) "plain, buffered"
