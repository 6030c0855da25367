--TEST--
A file that was edited or removed after it was loaded gets an error that says so
--FILE--
<?php

require __DIR__ . '/files.inc';

$task = require write_code('edited.php', 'function edited() { return 1; } class Edited {} return fn () => "loaded";');
write_code('edited.php', 'function edited() { return 2; } class Edited {} return fn () => "edited";');
$removed = write_code('removed.php', 'function removed() {}');
require $removed;
unlink($removed);
$touched = write_code('touched.php', 'function touched() { return "only touched"; }');
require $touched;
touch($touched, time() + 100);
$path = write_code('Loaded.php', 'class Loaded {}');
spl_autoload_register(fn ($class) => $class === 'Loaded' && require $path);
$loaded = new Loaded();
write_code('Loaded.php', 'class Loaded { public $added; }');
require write_code('rewritten.php', 'function first() {}');
$rewritten = write_code('rewritten.php', 'function second() {}');
opcache_invalidate($rewritten, true);
require $rewritten;

show_thrown(fn () => in_worker(fn () => first()));
show_thrown(fn () => in_worker(fn () => edited()));
show_thrown(fn () => in_worker(fn () => new Edited()));
show_thrown(fn () => in_worker(fn () => removed()));
show_thrown(fn () => in_worker('is_object', $loaded));
echo in_worker($task), "\n", in_worker('touched'), "\n";
?>
--EXPECTF--
Error: Call to undefined function first(): %srewritten.php was edited after%s
Error: Call to undefined function edited(): %sedited.php was edited after it was loaded%s
Error: Class "Edited" not found: %sedited.php was edited after it was loaded%s
Error: Call to undefined function removed(): %sremoved.php %s removed after it was loaded
TaskPool\TransferError: %sLoaded.php was edited after it was loaded%s
loaded
only touched
