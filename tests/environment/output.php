<?php

use TaskPool\Task;

require __DIR__ . '/../values/compare.inc';

set_error_handler(fn () => print("the submitter's handler\n"));
ob_start();
in_worker(fn () => print("straight to stdout\n"));
in_worker(fn () => trigger_error('from a task', E_USER_NOTICE));
in_worker(fn () => fwrite(STDOUT, "through STDOUT\n"));
in_worker(fn () => ob_start() && print("left in a buffer\n"));
var_dump(ob_get_clean(), in_worker('ob_get_level'));

$future = the_pool()->submit(new Task(function () {
    echo "a\0b ";
    file_put_contents('php://output', 'c ');
    ob_start(fn ($text) => strtoupper($text));
    echo 'd';
    throw new LogicException('after printing');
}, label: 'printer', captureOutput: true));
show_thrown($future->await(...));
echo json_encode([$future->output(), $future->metrics()->label]), "\n";

$future = the_pool()->submit(fn () => print("not captured\n"));
$future->await();
var_dump($future->output());
echo basename($future->metrics()->label), "\n";

$future = the_pool()->submit(new Task('printf', captureOutput: true), '%1000000s', '');
var_dump($future->await(), strlen($future->output()), $future->metrics()->label);
?>
