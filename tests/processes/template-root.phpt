--TEST--
A template forks no worker for a submitter that has given up root
--SKIPIF--
<?php

require __DIR__ . '/template.inc';

skip_without_templates();
if (!extension_loaded('posix') || posix_geteuid() !== 0 || is_sanitized()) {
    exit('skip needs root, and no sanitizer');
}
?>
--INI--
display_startup_errors=0
log_errors=1
error_log=/dev/null
--FILE--
<?php

require __DIR__ . '/template.inc';

const NOBODY = 65534;

$pool = process_pool(2);
$template = parent_of($pool->submit('getmypid')->await(30));
posix_setgid(NOBODY);
posix_setuid(NOBODY);
echo json_encode($pool->broadcast('posix_getuid')), "\n";
echo kill_a_worker($pool), "\n";

// The replacement is spawned. That fails, with a start-up warning, if this user may not read PHP or the extension.
try {
    $pool->broadcast('time');
} catch (TaskPool\WorkerError) {
}
$parents = array_map(fn ($folder) => @parent_of((int) basename($folder)), glob('/proc/[0-9]*'));
echo count(array_keys($parents, $template)), " forked\n";
$pool->close();
var_dump(file_exists("/proc/$template"));
?>
--EXPECT--
[65534,65534]
The worker process was killed by signal 9 (SIGKILL)
1 forked
bool(false)
