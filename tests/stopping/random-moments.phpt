--TEST--
A stop at any moment, in the middle of a call's arguments too, corrupts and leaks nothing
--FILE--
<?php

use TaskPool\Channel;
use TaskPool\Pool;

require __DIR__ . '/stopping.inc';

final class Tracked
{
    public static WeakMap $alive;

    public function __construct(public mixed $first = null, public mixed $second = null)
    {
        self::$alive[$this] = true;
    }

    public function with(mixed ...$values)
    {
        return new self($values);
    }

    public function __call(string $name, array $arguments)
    {
        return new self($name, $arguments);
    }
}

function text()
{
    return str_repeat('x', mt_rand(1, 40));
}

function values()
{
    yield text() => new Tracked();
    yield from [new Tracked(text(), usleep(1))];
}

function shapes()
{
    $list = fn (...$values) => $values;
    return [
        fn () => $list(new Tracked(), text(), usleep(20), new Tracked()),
        fn () => new Tracked(second: new Tracked(text()), first: usleep(20)),
        fn () => $list(new Tracked(), $list(text(), $list(new Tracked(), mt_rand() & 1 ? text() : new Tracked()))),
        fn () => $list(...[new Tracked(), text()], ...iterator_to_array(values(), false)),
        fn () => (new Tracked())->with(text(), usleep(1))->missing(new Tracked(), strtoupper(text())),
        fn () => [text() => new Tracked(), 'b' => [new Tracked(), usleep(20)], text() => text() . text()],
        fn () => "a{$list(text())[0]}b{$list(text(), usleep(20))[0]}c" . text(),
        fn () => array_map(fn ($value) => new Tracked($value, text()), [new Tracked(), text(), text()]),
        fn () => match (text()) {
            text(), strrev(text()) => new Tracked(),
            default => @$list(new Tracked(), usleep(1))[5] ?? text(),
        },
        function () use ($list) {
            foreach (values() as $key => $value) {
                foreach ([new Tracked(), text()] as $inner) {
                    [$a, $b] = $list($key, $value, $inner);
                }
            }
        },
        function () {
            $values = [new Tracked(text()), new Tracked(text()), new Tracked(text())];
            usort($values, fn ($a, $b) => strcmp($a->first . text(), $b->first . text()));
        },
        function () {
            try {
                new Tracked(new Tracked(), throw new LogicException(text()));
            } catch (LogicException $error) {
                return new Tracked($error);
            } finally {
                text();
            }
        },
        function () use ($list) {
            $channel = new Channel();
            $channel->send([text(), $list]);
            return $list(new Tracked(), $channel->recv());
        },
        fn () => (new Tracked())->{text()}(new Tracked())->{text()}(),
        function () use ($list) {
            $rows[text()][text()] = $list(new Tracked(), crc32(text()) & 1 ? md5(text()) : new Tracked());
            mt_rand() & 1 && usleep(1);
            $name = mt_rand() & 1 ? "a{$list(1)[0]}" : @md5(text());
            return $list(new ArrayObject([new Tracked()]), (mt_rand() & 1 ? null : new Tracked())?->with("<$name>"));
        },
    ];
}

function churn(Channel $started, int $shape)
{
    $step = shapes()[$shape];
    $started->send(true);
    while (true) {
        $step();
    }
}

$pool = new Pool(1, bootstrap: fn () => Tracked::$alive = new WeakMap());
$rounds = getenv('TASKPOOL_SOAK') ? 500 : 12;
foreach (array_keys(shapes()) as $shape) {
    for ($round = 0; $round < $rounds; $round++) {
        $future = start($pool, 'churn', $shape);
        usleep(mt_rand(0, 300));
        $future->cancel();
    }
    $left = $pool->submit(fn () => [gc_collect_cycles(), count(Tracked::$alive), error_reporting()])->await(30);
    echo $left[1], $left[2] === error_reporting() ? ' ' : '@';
}
echo "objects left\n", $pool->stats()->restarts, " restarts\n";
var_dump($pool->stats()->cancelled === $rounds * count(shapes()));
?>
--EXPECT--
0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 objects left
0 restarts
bool(true)
