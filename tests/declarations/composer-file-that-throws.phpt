--TEST--
An exception from Composer's files fails one task, and its worker starts afresh
--FILE--
<?php

use TaskPool\WorkerError;

require __DIR__ . '/files.inc';

$marker = write_code('fails', '');
write_code('vendor/composer/autoload_real.php', '
    if (TaskPool\worker_id() !== null && is_file(__DIR__ . "/../../fails")) {
        throw new LogicException("not now");
    }
    require __DIR__ . "/../functions.php";');
write_code('vendor/functions.php', 'function from_package() { return "package"; }');
require write_code('vendor/autoload.php', 'require_once __DIR__ . "/composer/autoload_real.php";');

const OWN = 'constant';

$task = fn () => from_package() . ' ' . OWN;
for ($attempt = 0; $attempt < 2; $attempt++) {
    try {
        in_worker($task);
    } catch (WorkerError $error) {
        echo $error->getMessage(), "\n", $error->getPrevious()::class, "\n";
    }
}
unlink($marker);
echo in_worker($task), "\n";
?>
--EXPECTF--
The worker could not load the submitter's code: LogicException: not now in %s
LogicException
The worker could not load the submitter's code: LogicException: not now in %s
LogicException
package constant
