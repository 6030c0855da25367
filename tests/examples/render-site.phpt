--TEST--
CommonMark and Twig render a site in workers
--SKIPIF--
<?php

if (!is_dir('/usr/share/php/League/CommonMark') || !is_dir('/usr/share/php/Twig') || !extension_loaded('mbstring')) {
    echo 'skip needs php-league-commonmark, php-twig and mbstring';
}
?>
--FILE--
<?php

require __DIR__ . '/examples.inc';

echo run_example('render-site', '4');
$folder = folder_with(['index.md' => 'Home', 'menu/fish.md' => "# Fish & chips\n\n*Hot*"]);
echo run_example('render-site', $folder, "$folder/site");
readfile("$folder/site/menu/fish.html");
?>
--EXPECTF--
4 pages, %d bytes of HTML
serial:   %d ms
parallel: %d ms on %d workers, with the same result
2 pages, %d bytes of HTML
serial:   %d ms
parallel: %d ms on %d workers, with the same result
<!DOCTYPE html>
<meta charset="utf-8">
<title>Fish &amp; chips</title>
<main>
<h1>Fish &amp; chips</h1>
<p><em>Hot</em></p>
</main>
<footer>21 characters</footer>
