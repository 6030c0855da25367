--TEST--
Tasks that wait inside usort(), serialize() or unserialize() do not disturb each other
--FILE--
<?php

use TaskPool\Pool;

final class Slow
{
    public function __construct(public object $first, public object $second)
    {
    }

    public function __serialize(): array
    {
        usleep(200);
        return [$this->first, $this->second];
    }

    public function __unserialize(array $data): void
    {
        usleep(200);
        [$this->first, $this->second] = $data;
    }
}

$pool = new Pool(1, concurrency: 4);
echo implode(' ', $pool->map(function (int $sign) {
    $list = [3, 1, 4, 2, 5];
    usort($list, fn (int $a, int $b) => usleep(200) ?? $sign * ($a <=> $b));
    return implode($list);
}, [1, -1, 1, -1])), "\n";

echo implode(' ', $pool->map(function (int $n) {
    $shared = (object) ['n' => $n];
    [$copy, $again] = unserialize(serialize([new Slow($shared, $shared), $shared]));
    return $copy->first === $again && $copy->second === $again ? $again->n : 'wrong';
}, [1, 2, 3, 4])), "\n";
?>
--EXPECT--
12345 54321 12345 54321
1 2 3 4
