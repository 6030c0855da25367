<?php

use TaskPool\Shared;

require __DIR__ . '/../values/compare.inc';

$table = [];
for ($i = 0; $i < 20_000; $i++) {
    $table["key $i"] = ['id' => $i, 'tags' => ["tag $i", 1.5, null], 'none' => []];
}
$shared = new Shared($table);
$future = the_pool()->submit(function () use ($shared) {
    $before = memory_get_usage();
    $table = $shared->get();
    return [memory_get_usage() - $before < 1000, $table['key 19999']['tags'][0]];
});
echo json_encode([$future->await(), $future->metrics()->argumentBytes < 1000]), "\n";
var_dump($shared->get() === $table, in_worker($shared->get(...)) === $table);

$small = new Shared(['list' => [3, 1, 2], 'text' => 'abc']);
echo json_encode(in_worker(function () use ($small) {
    $copy = $small->get();
    sort($copy['list']);
    $copy['text'][0] = 'X';
    foreach ($copy['list'] as &$number) {
        $number *= 2;
    }
    next($copy);
    $wrapped = new ArrayObject($small->get());
    $wrapped['text'] = 'changed';
    $object = (object) $small->get();
    $object->text = 'changed';
    return [$copy, $small->get(), key($small->get())];
})), "\n";

foreach ([null, 1.5, '', 'text', []] as $value) {
    echo json_encode(in_worker((new Shared($value))->get(...))), ' ';
}
echo in_worker(fn () => new Shared('made in a worker'))->get(), "\n";
show_thrown(fn () => new Shared(['a' => [new stdClass()]]));
$loop = [];
$loop[] = &$loop;
show_thrown(fn () => new Shared($loop));
?>
