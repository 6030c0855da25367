--TEST--
Time in an internal function or method goes to it
--EXTENSIONS--
taskpool
--FILE--
<?php
require __DIR__ . '/profile.inc';

function with_function(): void
{
    for ($text = str_repeat('x', 1 << 20), $i = 0; $i < 40; $i++) {
        $digest = hash('sha256', $text);
    }
}

function with_method(): void
{
    for ($random = new Random\Randomizer(new Random\Engine\Mt19937(1)), $i = 0; $i < 200; $i++) {
        // Small enough that freeing it, which is the caller's time, takes no system call.
        $random->getBytes(200000);
    }
}

expect_share(profile_of('with_function'), '/^with_function;hash$/', 80, 100);
expect_share(profile_of('with_method'), '/^with_method;Random.Randomizer::getBytes$/', 80, 100);
expect_share(profile_of('hash_pbkdf2', ['sha256', 'a', 'b', 200000]), '/^hash_pbkdf2$/', 80, 100);
?>
--EXPECT--
/^with_function;hash$/: ok
/^with_method;Random.Randomizer::getBytes$/: ok
/^hash_pbkdf2$/: ok
