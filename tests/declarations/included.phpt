--TEST--
Workers see what included files declare, without running them again
--FILE--
<?php

require __DIR__ . '/files.inc';

in_worker('time');
$library = write_code('library.php', 'namespace App\Text;
    echo "library runs\n";
    const MARK = "!";
    function strlen($text) { return "own strlen"; }
    function shout($text) { return strtoupper($text) . MARK; }
    class Loud extends \ArrayObject { function count(): int { return 7; } }
    return fn () => [strlen("a"), shout("a"), count(new Loud())];');
$task = require $library;
echo json_encode(in_worker($task)), "\n";
var_dump(in_worker(fn () => require_once $library));

$script = write_code('script', '');
file_put_contents($script, "#!/usr/bin/env php\n<?php function from_script() { return __LINE__; } ?>\ntext\n");
require $script;
var_dump(in_worker('from_script'));

$settings = write_code('settings.php', 'return ["key" => fn () => "value"];');
require $settings;
echo in_worker(fn () => (require $settings)['key']()), "\n";

$own = write_code('own.php', 'function only_there() { return "loaded by a task"; }');
echo in_worker(fn () => (require_once $own) ? only_there() : ''), "\n";
require $own;
echo in_worker('only_there'), "\n";
?>
--EXPECT--
library runs
["own strlen","A!",7]
bool(true)
text
int(2)
value
loaded by a task
loaded by a task
