--TEST--
A process pool listens nowhere, and its shared memory has no name
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (!is_file('/proc/net/unix')) {
    exit('skip needs /proc');
}
?>
--FILE--
<?php

require __DIR__ . '/processes.inc';

$inherited = open_files(getmypid());
$pool = process_pool();
$worker = $pool->submit('getmypid')->await(30);
$opened = array_diff([...open_files(getmypid()), ...open_files($worker)], $inherited, ['/dev/null']);

// The columns are: slot, references, protocol, flags, type, state, inode, and the address if there is one.
$unnamed = [];
foreach (file('/proc/net/unix', FILE_IGNORE_NEW_LINES) as $line) {
    $columns = preg_split('/\s+/', trim($line));
    if (count($columns) === 7 && $columns[3] === '00000000') {
        $unnamed[] = "socket:[$columns[6]]";
    }
}
var_dump(count(array_intersect($opened, $unnamed)) >= 2);
$others = preg_grep('/^(pipe|anon_inode):| \(deleted\)$|^\/proc\//', array_diff($opened, $unnamed), PREG_GREP_INVERT);
echo json_encode(array_values($others)), "\n";

$shared = preg_grep('/^\S+ rw.s /', file("/proc/$worker/maps", FILE_IGNORE_NEW_LINES));
var_dump(count($shared) > 0);
echo json_encode(array_values(preg_grep('/ \(deleted\)$/', $shared, PREG_GREP_INVERT))), "\n";
?>
--EXPECT--
bool(true)
[]
bool(true)
[]
