--TEST--
Without thread safety Auto means processes, and Backend::Threads says what to install
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (PHP_ZTS) {
    exit('skip needs a PHP that is not thread-safe');
}
?>
--FILE--
<?php

use TaskPool\Backend;
use TaskPool\Pool;

require __DIR__ . '/../support/helpers.inc';

show_thrown(fn () => new Pool(1, backend: Backend::Threads));
ini_set('taskpool.backend', 'auto');
echo (new Pool(1))->stats()->backend->name, "\n";
?>
--EXPECTF--
Error: Backend::Threads needs a thread-safe (ZTS) PHP: install one, such as %s, or use Backend::Processes
Processes
