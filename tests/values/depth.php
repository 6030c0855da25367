<?php

require __DIR__ . '/compare.inc';

class Link
{
    public $next;
}

function chain(int $length)
{
    for ($head = null; $length--; $head = $link) {
        $link = new Link();
        $link->next = $head;
    }
    return $head;
}

/** Takes the chain apart as it goes, because PHP's own way of freeing it is recursive. */
function consume(?Link $link)
{
    for ($length = 0; $link; $length++) {
        [$link->next, $link] = [null, $link->next];
    }
    return $length;
}

gc_disable();
$chain = chain(59_990);
var_dump(in_worker('consume', $chain), consume($chain), consume(in_worker('chain', 59_990)));

$chain = chain(60_001);
show_thrown(fn () => in_worker('consume', $chain));
consume($chain);

for ($nested = [], $level = 0; $level < 3000; $level++) {
    $nested = [(object) ['child' => $nested]];
}
$fiber = new Fiber(fn () => there_and_back($nested));
ini_set('fiber.stack_size', '256K');
$fiber->start();
for ($copy = $fiber->getReturn(), $level = 0; $copy; $level++) {
    $copy = $copy[0]->child;
}
var_dump($level);
?>
