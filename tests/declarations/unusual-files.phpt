--TEST--
Files that were reached in unusual ways, or twice, give their declarations or a clear error
--FILE--
<?php

require __DIR__ . '/files.inc';

class MemoryFiles
{
    public $context;
    private $unread = '<?php function wrapped() {}';

    public function __call($name, $arguments)
    {
        [$text, $this->unread] = $name === 'stream_read' ? [$this->unread, ''] : [null, $this->unread];
        return match ($name) {
            'stream_read' => $text,
            'stream_stat' => [],
            'stream_eof' => $this->unread === '',
            default => true,
        };
    }
}

$guarded = write_code('guarded.php', 'if (!function_exists("guarded")) { function guarded() { return 1; } }
    if (!class_exists("Guarded")) { class Guarded {} }');
require $guarded;
require $guarded;
require write_code('halted.php', 'function halted() { return __COMPILER_HALT_OFFSET__; } __halt_compiler(); data');
chdir(dirname(write_code('relative.php', 'function relative() { return __FILE__; }')));
require 'relative.php';
chdir('/');
require write_code('alias.php', 'class Original {} class_alias("Original", "Alias"); class Heir extends Alias {}');

compare_calls([
    'guarded' => fn () => [guarded(), new Guarded(), require $guarded],
    'halted' => 'halted',
    'relative' => 'relative',
    'alias' => fn () => [new Original() instanceof Alias, new Heir()],
]);

stream_wrapper_register('memory', MemoryFiles::class);
require 'memory://file';
show_thrown(fn () => in_worker(fn () => wrapped()));
?>
--EXPECTF--
4 of 4 agree
Error: Call to undefined function wrapped(): memory://file cannot be read%s
