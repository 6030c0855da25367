--TEST--
Deep values cross without using the C stack, up to a stated limit
--SKIPIF--
<?php

require __DIR__ . '/../support/helpers.inc';

if (is_thread_sanitized()) {
    exit('skip PHP frees these chains by a recursion that is too deep for ThreadSanitizer');
}
?>
--FILE--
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
// Under AddressSanitizer, PHP's stack check keeps 384K of it back.
ini_set('fiber.stack_size', is_sanitized() && PHP_VERSION_ID >= 80300 ? '640K' : '256K');
$fiber->start();
for ($copy = $fiber->getReturn(), $level = 0; $copy; $level++) {
    $copy = $copy[0]->child;
}
var_dump($level);
?>
--EXPECTF--
int(59990)
int(59990)
int(59990)
TaskPool\TransferError: $args[0]->next%s...%s: its nesting is deeper than the limit of 60000 levels
int(3000)
