--TEST--
Workers inherit ini settings, the include path, the time zone and the directory; ini: overrides
--INI--
serialize_precision=7
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/../values/compare.inc';

function settings()
{
    return [ini_get('serialize_precision'), (string) M_PI, error_reporting(), get_include_path(), date('e'), getcwd()];
}

function compare_settings()
{
    echo in_worker('settings') === settings() ? 'same' : json_encode([in_worker('settings'), settings()]), "\n";
}

ini_set('precision', '5');
date_default_timezone_set('Asia/Tokyo');
compare_settings();

error_reporting(E_ALL & ~E_NOTICE);
set_include_path(__DIR__);
chdir(__DIR__);
date_default_timezone_set('America/Lima');
compare_settings();

ini_restore('precision');
compare_settings();

in_worker(fn () => [ini_set('precision', '3'), date_default_timezone_set('Europe/Oslo'), chdir('..')]);
var_dump(ini_get('precision') !== '3', date('e'), getcwd() === __DIR__);

$pool = new Pool(1, memoryLimit: 50 << 20, ini: ['precision' => '4', 'date.timezone' => 'Africa/Cairo']);
ini_set('precision', '9');
ini_set('memory_limit', '200M');
$task = fn () => [(string) M_PI, date('e'), ini_parse_quantity(ini_get('memory_limit')) >> 20];
echo json_encode([$pool->submit($task)->await(), (new Pool(1))->submit($task)->await()]), "\n";
echo json_encode($pool->submit(fn () => (new Pool(1))->submit($task)->await())->await()), "\n";
?>
--EXPECT--
same
same
same
bool(true)
string(12) "America/Lima"
bool(true)
[["3.142","Africa\/Cairo",50],["3.14159265","America\/Lima",200]]
["3.142","Africa\/Cairo",50]
