--TEST--
Code that the JIT compiled is sampled too
--EXTENSIONS--
taskpool
--SKIPIF--
<?php

echo ini_get('opcache.jit') === false ? 'skip this PHP has no JIT' : '';
?>
--INI--
opcache.enable=1
opcache.enable_cli=1
opcache.jit=tracing
opcache.jit_buffer_size=16M
opcache.protect_memory=0
opcache.file_update_protection=0
--FILE--
<?php
require __DIR__ . '/profile.inc';

$pool = new TaskPool\Pool(1);
var_dump($pool->submit(fn () => opcache_get_status(false)['jit']['on'])->await());
$profiler = TaskPool\Profiler::start($pool, 0.001);
$pool->submit('burn_three_to_one', rounds_for(1.0))->await();
$profile = $profiler->stop();
expect_share($profile, '/^burn_three_to_one;heavy;spin$/', 70, 80);
expect_share($profile, '/^burn_three_to_one;light;spin$/', 20, 30);
?>
--EXPECT--
bool(true)
/^burn_three_to_one;heavy;spin$/: ok
/^burn_three_to_one;light;spin$/: ok
