--TEST--
Code that the submitter loaded through a stream wrapper of its own reaches tasks, also if that stands in for file://
--FILE--
<?php

use TaskPool\Pool;

require __DIR__ . '/files.inc';

/** Reads a file, and changes one word in it. */
class Rewriter
{
    public $context;
    private $text;
    private $status;

    public function stream_open(string $path)
    {
        $this->status = $this->url_stat($path);
        $this->text = str_replace('writ' . 'ten', 'read', self::natively($path, file_get_contents(...)));
        return true;
    }

    public function stream_read(int $size)
    {
        [$piece, $this->text] = [substr($this->text, 0, $size), substr($this->text, $size)];
        return $piece;
    }

    public function stream_eof()
    {
        return $this->text === '';
    }

    public function stream_stat()
    {
        return ['size' => strlen($this->text)] + $this->status;
    }

    public function stream_set_option()
    {
        return false;
    }

    public function url_stat(string $path)
    {
        return self::natively($path, fn ($file) => @stat($file));
    }

    private static function natively(string $path, Closure $action)
    {
        if (str_starts_with($path, 'rewrite://')) {
            return $action(substr($path, strlen('rewrite://')));
        }
        stream_wrapper_restore('file');
        $result = $action($path);
        self::replace_plain_files();
        return $result;
    }

    public static function replace_plain_files()
    {
        stream_wrapper_unregister('file');
        stream_wrapper_register('file', self::class);
    }
}

$first = write_code('first.php', 'function first() { return "as written"; } class First { const HOW = "as written"; }');
$second = write_code('second.php', 'function second() { return "as written"; }');

stream_wrapper_register('rewrite', Rewriter::class);
require "rewrite://$first";
echo in_worker(fn () => first() . ', ' . First::HOW), "\n";

Rewriter::replace_plain_files();
require $second;
echo in_worker('second'), "\n", (new Pool(1))->submit('second')->await(), "\n";
?>
--EXPECT--
as read, as read
as read
as read
