--TEST--
A taskpool.php_binary that cannot be a worker is an error that names the setting
--FILE--
<?php

require __DIR__ . '/processes.inc';

if (isset($argv[1])) {
    show_thrown(fn () => process_pool()->submit('time')->await(30));
    exit;
}

$folder = temporary_folder();
file_put_contents("$folder/not-executable", '');
file_put_contents("$folder/not-php", "#!/bin/sh\nexit 3\n");
file_put_contents("$folder/no-extension", "#!/bin/sh\nexec " . escapeshellarg(PHP_BINARY) . " -n -r 'exit(78);'\n");
chmod("$folder/not-php", 0700);
chmod("$folder/no-extension", 0700);
foreach (['missing', 'not-executable', 'not-php', 'no-extension'] as $name) {
    echo (new Child(php_command('-d', "taskpool.php_binary=$folder/$name", __FILE__, 'submitter')))->finish(), "\n";
}
?>
--EXPECTF--
TaskPool\WorkerError: %staskpool.php_binary%sNo such file or directory | status 0
TaskPool\WorkerError: %staskpool.php_binary%sPermission denied | status 0
TaskPool\WorkerError: The worker process %s 3 before it could take a task; it runs %s/not-php (taskpool.php_binary) [task: time] | status 0
TaskPool\WorkerError: The worker process %s before it could take a task; it runs %s/no-extension (taskpool.php_binary) [task: time] | status 0
