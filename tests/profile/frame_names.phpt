--TEST--
Methods, closures, generators and callbacks appear in their callers' stacks
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/profile.inc';

class Job
{
    public static function run(int $rounds): void
    {
        array_map(function () use ($rounds) {
            iterator_to_array((new Job())->outer($rounds));
        }, [1]);
    }

    public function outer(int $rounds): Generator
    {
        yield from $this->inner($rounds);
    }

    private function inner(int $rounds): Generator
    {
        yield spin($rounds);
    }
}

preg_match('/^.*;spin(?= )/m', profile_of('Job::run', [rounds_for(0.2)])->toFolded(), $stack);
echo $stack[0], "\n";
?>
--EXPECTF--
Job::run;array_map;{closure:%sframe_names.php:8};iterator_to_array;Job::outer;Job::inner;spin
