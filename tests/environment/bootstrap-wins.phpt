--TEST--
What a bootstrap sets wins over the submitter's state, also over later changes
--SKIPIF--
<?php

if (!extension_loaded('mbstring')) {
    exit('skip needs mbstring');
}
?>
--FILE--
<?php

use TaskPool\Backend;
use TaskPool\Pool;

class Sized
{
    protected const SIZE = 1;

    public $context;

    public function url_stat()
    {
        return ['size' => static::SIZE];
    }
}

class Larger extends Sized
{
    protected const SIZE = 2;
}

function set_state(string $value, string $encoding, string $wrapper)
{
    $_ENV['SET'] = $_SERVER['SET'] = $value;
    stream_context_set_default(['own' => ['set' => $value]]);
    mb_internal_encoding($encoding);
    stream_wrapper_register('sized', $wrapper);
}

function state()
{
    $options = stream_context_get_options(stream_context_get_default())['own'];
    $values = [$_ENV['SET'], $_SERVER['SET'], $options['set'], mb_internal_encoding(), filesize('sized://')];
    return json_encode([...$values, $_ENV['OTHER'] ?? null, $options['other'] ?? null]) . "\n";
}

set_state('script', 'UTF-8', Sized::class);
$pool = new Pool(1, bootstrap: fn () => set_state('bootstrap', 'UTF-8', Larger::class));
echo $pool->submit('state')->await();

stream_wrapper_unregister('sized');
set_state('later', 'ASCII', Sized::class);
$_ENV['OTHER'] = 'follows';
stream_context_set_default(['own' => ['other' => 'follows']]);
echo $pool->submit('state')->await(), state();

$pool = new Pool(1, bootstrap: fn () => [putenv('SET=bootstrap'), umask(0o011)], backend: Backend::Processes);
$pool->submit('time')->await();
putenv('SET=later');
putenv('OTHER=follows');
umask(0o077);
echo json_encode($pool->submit(fn () => [getenv('SET'), getenv('OTHER'), decoct(umask())])->await()), "\n";
?>
--EXPECT--
["bootstrap","bootstrap","bootstrap","UTF-8",2,null,null]
["bootstrap","bootstrap","bootstrap","UTF-8",2,"follows","follows"]
["later","later","later","ASCII",1,"follows","follows"]
["bootstrap","follows","11"]
