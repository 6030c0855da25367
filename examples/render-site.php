<?php

// Renders Markdown pages to HTML with CommonMark and Twig. Each worker sets the libraries up once, in a Local.
// Usage: scripts/php examples/render-site.php [PAGES | FOLDER] [OUTPUT_FOLDER]    (default: 400 made-up pages)

declare(strict_types=1);

use League\CommonMark\GithubFlavoredMarkdownConverter;
use TaskPool\Local;
use TaskPool\Pool;
use Twig\Environment;
use Twig\Loader\FilesystemLoader;

require __DIR__ . '/support/common.php';
require_library('League/CommonMark', 'php-league-commonmark');
require_library('Twig', 'php-twig');

/** @return array<string, string> Markdown, by file name. */
function sample_pages(int $count): array
{
    $pages = [];
    for ($page = 1; $page <= $count; $page++) {
        $markdown = "# Page $page\n\n";
        foreach (range(1, 6) as $part) {
            $next = ($page + $part) % $count + 1;
            $markdown .= "## Part $part\n\nSome *light* and **heavy** text, `code`, and [a link](page-$next.html).\n\n"
                . "- one item\n- ~~another~~\n\n| Page | Part |\n| --- | --- |\n| $page | $part |\n\n";
        }
        $pages["page-$page.md"] = $markdown;
    }
    return $pages;
}

/** @param array<string, string> $pages HTML, by the name of its Markdown file. */
function write_site(string $folder, array $pages): void
{
    foreach ($pages as $name => $html) {
        $path = "$folder/" . substr($name, 0, -strlen('.md')) . '.html';
        is_dir(dirname($path)) || mkdir(dirname($path), recursive: true);
        file_put_contents($path, $html) || fail("Cannot write $path");
    }
}

$input = $argv[1] ?? '400';
$pages = ctype_digit($input) ? sample_pages((int) $input) : array_map(read_file(...), find_files($input, 'md'));
foreach ($pages as $name => $markdown) {
    mb_check_encoding($markdown, 'UTF-8') || fail("$name is not UTF-8");
}

$converter = new Local(static fn (): object => new GithubFlavoredMarkdownConverter());
$twig = new Local(static fn (): Environment => new Environment(new FilesystemLoader(__DIR__ . '/support')));
$render = static fn (string $markdown): string => $twig->get()->render('page.html.twig', [
    'title' => preg_match('/^# +([^\r\n]+)/m', $markdown, $heading) ? $heading[1] : 'Untitled',
    'content' => $converter->get()->convert($markdown)->getContent(),
]);

[$serial, $serialTime] = timed(fn (): array => array_map($render, $pages));

$pool = new Pool();
[$site, $parallelTime] = timed(fn (): array => $pool->map($render, $pages));

printf("%d pages, %d bytes of HTML\n", count($site), array_sum(array_map(strlen(...), $site)));
report($site === $serial, $serialTime, $parallelTime, $pool);
if (isset($argv[2])) {
    write_site($argv[2], $site);
}
