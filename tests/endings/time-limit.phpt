--TEST--
max_execution_time ends a submitter whose workers use up the time while it waits
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!uses_threads()) {
    exit('skip the limit counts the CPU time of this process alone');
}
?>
--FILE--
<?php

require __DIR__ . '/../stopping/stopping.inc';

$pool = new TaskPool\Pool(2);
$futures = [start($pool, 'spin'), start($pool, 'spin')];
set_time_limit(1);
TaskPool\await_all($futures);
?>
--EXPECTF--
Fatal error: Maximum execution time of 1 second exceeded in %s on line %d
