--TEST--
Tasks follow the submitter's putenv(), umask() and setlocale(), also in a fresh worker
--SKIPIF--
<?php

if (!setlocale(LC_ALL, 'C.UTF-8')) {
    exit('skip needs the C.UTF-8 locale');
}
?>
--ENV--
GIVEN=at start
--FILE--
<?php

require __DIR__ . '/../values/compare.inc';

function process_state()
{
    $variables = [getenv('ADDED'), getenv('GIVEN'), exec('echo $ADDED')];
    return json_encode([...$variables, decoct(umask()), setlocale(LC_TIME, '0'), setlocale(LC_CTYPE, '0')]);
}

umask(0o027);
putenv('ADDED=a=b');
setlocale(LC_ALL, 'C.UTF-8');
echo in_worker('process_state'), "\n";
echo in_worker('setlocale', LC_ALL, '0') === setlocale(LC_ALL, '0') ? 'the same' : 'other', " categories\n";

umask(0o002);
putenv('ADDED=');
putenv('GIVEN');
setlocale(LC_CTYPE, 'C');
echo in_worker('process_state'), "\n";

the_pool()->reload();
echo in_worker('process_state'), "\n";
var_dump(in_worker(fn () => getenv()) == getenv());
the_pool()->close();
echo process_state(), "\n";
?>
--EXPECT--
["a=b","at start","a=b","27","C.UTF-8","C.UTF-8"]
the same categories
["",false,"","2","C.UTF-8","C"]
["",false,"","2","C.UTF-8","C"]
bool(true)
["",false,"","2","C.UTF-8","C"]
