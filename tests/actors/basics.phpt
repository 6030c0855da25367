--TEST--
An actor takes calls in order from its maker, from tasks and from other actors
--FILE--
<?php

use TaskPool\{Actor, Backend, Channel, Local, Pool};

require __DIR__ . '/../support/helpers.inc';

class Counter
{
    private array $seen = [];

    public function add($value)
    {
        return array_push($this->seen, $value);
    }

    public function seen()
    {
        return $this->seen;
    }

    public function run(Closure $code, ...$arguments)
    {
        return $code(...$arguments);
    }

    public static function name(string $prefix = '', string $suffix = '')
    {
        return $prefix . static::class . $suffix;
    }

    public function __call($name, $arguments)
    {
        return "magic $name";
    }
}

$actor = new Actor(fn () => new Counter());
$first = $actor->call('add', 'first');
echo $first->await(), ' ', $first->metrics()->label, "\n";
echo $actor->call('NAME', suffix: '!')->await(), ' ', $actor->call('anything')->await(), "\n";

foreach ([Backend::Auto, Backend::Processes] as $callers) {
    foreach ([Backend::Auto, Backend::Processes] as $backend) {
        $actor = new Actor(fn () => new Counter(), $backend);
        $pool = new Pool(2, backend: $callers);
        $actor->call('add', ['maker', 0]);
        $pool->map(function ($caller) use ($actor) {
            foreach (range(0, 199) as $number) {
                $actor->call('add', [$caller, $number]);
            }
        }, ['a', 'b', 'c']);
        $seen = $actor->call('seen')->await();
        $next = ['maker' => 0, 'a' => 0, 'b' => 0, 'c' => 0];
        foreach ($seen as [$caller, $number]) {
            $next[$caller] += $number === $next[$caller];
        }
        $count = $pool->submit(fn () => $actor->call('add', 1)->await())->await();
        echo $seen[0][0], ' ', json_encode($next), " $count\n";
    }
}

$actor = new Actor(fn () => new Counter());
$channel = new Channel();
$channel->send($actor);
$local = new Local(fn () => $actor);
$returned = $pool->submit(function () use ($channel, $local) {
    $channel->recv()->call('add', 'by channel');
    $local->get()->call('add', 'by Local');
    return $local->get();
})->await();
$relay = new Actor(fn () => new Counter());
$relay->call('run', fn () => $actor->call('add', 'by actor')->await())->await();
echo json_encode([$returned == $actor, $relay == $actor, $returned->call('seen')->await()]), "\n";

echo $pool->submit(function () {
    $own = new Actor(fn () => new Counter());
    (new Pool(2))->map(fn ($n) => $own->call('add', $n)->await(), [1, 2, 3]);
    return count($own->call('seen')->await());
})->await(), " calls to a task's own actor\n";
?>
--EXPECTF--
1 Actor::add
Counter! magic anything
maker {"maker":1,"a":200,"b":200,"c":200} 602
maker {"maker":1,"a":200,"b":200,"c":200} 602
maker {"maker":1,"a":200,"b":200,"c":200} 602
maker {"maker":1,"a":200,"b":200,"c":200} 602
[true,false,["by channel","by Local","by actor"]]
3 calls to a task's own actor
