--TEST--
Every kind of callable is a task, with its $this, scope and called class
--FILE--
<?php

require __DIR__ . '/files.inc';

class Account
{
    private const SECRET = 'secret';
    private $balance = 5;

    public function __invoke()
    {
        return 'invoked';
    }

    public function __call($name, $arguments)
    {
        return "magic $name";
    }

    public static function __callStatic($name, $arguments)
    {
        return "static magic $name";
    }

    public static function kind()
    {
        return static::class;
    }

    public function balance()
    {
        return $this->balance;
    }

    private function hidden()
    {
        return 'hidden ' . $this->balance;
    }

    public function tasks()
    {
        return [
            'this' => fn () => [$this->balance, $this->hidden(), self::SECRET],
            'static' => static fn () => [self::class, static::class, static::kind(), get_called_class()],
            'nested this' => fn () => (fn () => $this->balance)(),
            'private f(...)' => $this->hidden(...),
        ];
    }

    public function submitPrivate()
    {
        return the_pool()->submit([$this, 'hidden'])->await();
    }
}

class Savings extends Account
{
    public function balance()
    {
        return 'overridden';
    }

    public function parentTasks()
    {
        return ['parent::' => fn () => parent::balance(), 'parent f(...)' => parent::balance(...)];
    }
}

class Service
{
    public function __construct(private TaskPool\Pool $pool)
    {
    }

    public function run()
    {
        return $this->pool->submit(fn () => 'an unused $this stays at home')->await();
    }
}

$savings = new Savings();
compare_calls($savings->tasks() + $savings->parentTasks() + [
    'array' => [$savings, 'balance'],
    'static array' => [Savings::class, 'kind'],
    'string' => 'Savings::kind',
    'invokable' => $savings,
    'method f(...)' => $savings->balance(...),
    'static f(...)' => Savings::kind(...),
    '__call' => [$savings, 'anything'],
    '__call f(...)' => $savings->anything(...),
    '__callStatic' => 'Savings::anything',
    'bound' => Closure::bind(fn () => $this->balance, $savings, Account::class),
    'bound without scope' => (fn () => $this::class)->bindTo($savings),
    'built-in method' => [new ArrayObject([1, 2]), 'count'],
    '__invoke of a closure' => [fn () => 1, '__invoke'],
]);
echo $savings->submitPrivate(), "\n", (new Service(the_pool()))->run(), "\n";
?>
--EXPECT--
19 of 19 agree
hidden 5
an unused $this stays at home
