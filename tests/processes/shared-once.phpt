--TEST--
A Shared value is copied to a worker process once, however many tasks read it
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_file('/proc/self/io') || is_sanitized()) {
    exit('skip needs /proc, and memory that is given back');
}
?>
--FILE--
<?php

require __DIR__ . '/processes.inc';

const SIZE = 16 << 20;

function resident()
{
    preg_match('/VmRSS:\s*(\d+)/', file_get_contents('/proc/self/status'), $match);
    return $match[1] * 1024;
}

$pool = process_pool();
$before = $pool->submit('resident')->await(30);
$shared = new TaskPool\Shared(['text' => str_repeat('x', SIZE)]);
for ($i = 0; $i < 20; $i++) {
    $future = $pool->submit(fn () => strlen(($GLOBALS['kept'][] = $shared->get())['text']));
    $sizes[] = $future->await(30);
}
var_dump(array_unique($sizes) === [SIZE], $future->metrics()->argumentBytes < 1000);
echo 'copies: ', round(($pool->submit('resident')->await(30) - $before) / SIZE), "\n";
?>
--EXPECT--
bool(true)
bool(true)
copies: 1
