--TEST--
Built-in objects that PHP can serialize cross
--FILE--
<?php

require __DIR__ . '/compare.inc';

class Moment extends DateTimeImmutable
{
    private $note = 'mine';
}

$date = new DateTimeImmutable('2021-03-28 01:30:00.123456', new DateTimeZone('Europe/Paris'));
$storage = new SplObjectStorage();
$storage[$date] = 'data';
$queue = new SplQueue();
$queue[] = $date;
compare_copies([
    $date,
    new DateTime('2000-01-01 +05:30'),
    new Moment('2000-01-01 EST'),
    new DateTimeZone('Asia/Tokyo'),
    $date->diff(new DateTime('2000-01-01 UTC')),
    new DatePeriod($date, new DateInterval('P1D'), 2),
    new ArrayObject(['a' => [1]], ArrayObject::ARRAY_AS_PROPS),
    new ArrayIterator([1, 2]),
    $storage,
    $queue,
    SplFixedArray::fromArray([1, 'two']),
    new Random\Engine\Mt19937(5),
    unserialize('O:7:"Unknown":1:{s:1:"a";i:1;}'),
]);

echo in_worker(fn () => $storage[$date]), "\n";
echo in_worker(fn () => $date->modify('+1 hour'))->format('c'), "\n";
$hash = hash_init('md5');
hash_update($hash, 'a');
var_dump(in_worker('hash_final', $hash) === md5('a'));
$random = new Random\Randomizer(new Random\Engine\Xoshiro256StarStar(1));
var_dump(in_worker($random->nextInt(...)) === $random->nextInt());
echo there_and_back(new ArrayObject([fn () => 'closure inside']))[0](), "\n";
?>
--EXPECT--
13 of 13 agree
data
2021-03-28T03:30:00+02:00
bool(true)
bool(true)
closure inside
