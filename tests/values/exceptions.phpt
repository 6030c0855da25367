--TEST--
An exception arrives as its own class, with everything that can cross
--INI--
zend.exception_ignore_args=0
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/compare.inc';

class Rejected extends DomainException
{
    public $stream;
    public Iterator $rows;

    public function __construct(public readonly array $fields, ?Throwable $previous = null)
    {
        parent::__construct('rejected', 42, $previous);
        $this->stream = STDIN;
        $this->rows = (fn () => yield)();
    }
}

class StringCode extends Exception
{
    protected $code = 'HY000';
}

function reject(...$anything)
{
    throw new Rejected(['name'], new ErrorException('middle', 1, E_NOTICE, previous: new StringCode('root')));
}

function caught(Closure $task)
{
    try {
        in_worker($task);
    } catch (Throwable $error) {
        return $error;
    }
}

$error = caught(fn () => reject('plain', STDIN, (fn () => yield)(), new Pool(1)));
echo json_encode([$error::class, $error->getMessage(), $error->getCode(), $error->fields]), "\n";
echo json_encode([$error->stream, isset($error->rows)]), "\n";
echo json_encode([$error->getPrevious()->getSeverity(), $error->getPrevious()->getPrevious()->getCode()]), "\n";
var_dump($error->getFile() === __FILE__, $error->getLine() - (new ReflectionFunction('reject'))->getStartLine());
echo $error->getTrace()[0]['function'], ' ', $error->getTrace()[0]['args'][0], "\n";
var_dump(str_contains((string) $error, "reject('plain'"));

$error = caught(fn () => json_decode('{', flags: JSON_THROW_ON_ERROR));
echo json_encode([$error::class, $error->getCode(), $error->getTrace()[0]['function']]), "\n";
var_dump(caught(fn () => throw new class ('anonymous') extends Error {
}) instanceof Error);
echo in_worker(fn () => new LogicException('returned'))->getMessage(), "\n";

$error = caught(function () {
    for ($error = null, $i = 0; $i < 1000; $i++) {
        $error = new Exception("$i", previous: $error);
    }
    throw $error;
});
for ($length = 0; $error; $error = $error->getPrevious()) {
    $length++;
}
var_dump($length);
?>
--EXPECT--
["Rejected","rejected",42,["name"]]
[null,false]
[8,"HY000"]
bool(true)
int(2)
reject plain
bool(true)
["JsonException",4,"json_decode"]
bool(true)
returned
int(1000)
