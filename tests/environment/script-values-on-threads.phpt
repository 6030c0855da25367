--TEST--
The end of a worker never undoes the script's variables, umask or locale
--SKIPIF--
<?php

if (!setlocale(LC_ALL, 'C.UTF-8')) {
    exit('skip needs the C.UTF-8 locale');
}
?>
--FILE--
<?php

use TaskPool\Pool;

function process_state()
{
    return json_encode([getenv('FIRST'), getenv('SECOND'), decoct(umask()), setlocale(LC_TIME, '0')]) . "\n";
}

function set_state(string $value, int $mask, string $locale)
{
    putenv("FIRST=$value");
    putenv("SECOND=$value");
    umask($mask);
    setlocale(LC_ALL, $locale);
}

echo "What only a worker set is gone with it:\n";
putenv('FIRST=script');
umask(0o022);
$locale = setlocale(LC_ALL, '0');
$pool = new Pool(2, bootstrap: fn () => set_state('worker', 0o077, 'C.UTF-8'));
echo $pool->submit('process_state')->await();
$pool->close();
echo process_state();
var_dump(setlocale(LC_ALL, '0') === $locale);

echo "What the script set after a worker stays:\n";
$pool = new Pool(1);
$pool->submit('set_state', 'worker', 0o077, 'C')->await();
set_state('later', 0o007, 'C.UTF-8');
$pool->reload();
echo $pool->submit('process_state')->await();
$pool->close();
echo process_state();

echo "The end of one pool leaves another pool's values:\n";
$first = new Pool(1, bootstrap: fn () => set_state('first', 0o070, 'C'));
$first->submit('time')->await();
$second = new Pool(1, bootstrap: fn () => set_state('second', 0o033, 'C'));
$second->submit('time')->await();
$first->close();
echo $second->submit('process_state')->await();
$second->close();
echo process_state();

echo "Tasks that read the umask at once all get it:\n";
$read = fn () => array_unique(array_map(fn () => umask(), range(1, 20_000)));
echo json_encode((new Pool(4))->map($read, range(1, 4), batchSize: 1)), "\n", process_state();
?>
--EXPECT--
What only a worker set is gone with it:
["worker","worker","77","C.UTF-8"]
["script",false,"22","C"]
bool(true)
What the script set after a worker stays:
["later","later","7","C.UTF-8"]
["later","later","7","C.UTF-8"]
The end of one pool leaves another pool's values:
["second","second","33","C"]
["later","later","7","C.UTF-8"]
Tasks that read the umask at once all get it:
[[7],[7],[7],[7]]
["later","later","7","C.UTF-8"]
