--TEST--
select() gives the first that is ready in a long list with holes, and checks every element
--FILE--
<?php

require __DIR__ . '/../support/helpers.inc';

$pool = new TaskPool\Pool(1);
$futures = ['idle' => new TaskPool\Channel()];
for ($i = 0; $i < 500; $i++) {
    $futures[$i % 2 ? "key $i" : $i] = $pool->submit(fn () => $i);
}
$pool->close();
for ($order = []; count($futures) > 1;) {
    $key = TaskPool\select($futures);
    $order[] = $futures[$key]->await();
    unset($futures[$key]);
}
var_dump($order === range(0, 499));

$list = array_fill(0, 5, (new TaskPool\Pool(1))->submit(fn () => 1));
unset($list[0], $list[1]);
echo TaskPool\select($list), "\n";
show_thrown(fn () => TaskPool\select([...$list, 'text']));
?>
--EXPECT--
bool(true)
2
TypeError: TaskPool\select(): Argument #1 ($waitables) must hold only futures and channels, but holds string
