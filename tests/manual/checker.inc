<?php

// Runs the examples of a Markdown page. docs/development.md describes the convention.

require_once __DIR__ . '/../support/helpers.inc';

/** The fenced blocks of a page. `follows` says whether only blank lines lie between a block and the one before it. */
function fenced_blocks(string $markdown)
{
    $pattern = '/^( *)```([^\n]*)\n(.*?)^ *```$/ms';
    preg_match_all($pattern, $markdown, $matches, PREG_SET_ORDER | PREG_OFFSET_CAPTURE);
    $blocks = [];
    $end = 0;
    foreach ($matches as [[$whole, $start], [$indent], [$kind], [$body]]) {
        $blocks[] = [
            'kind' => trim($kind),
            'body' => preg_replace("/^$indent/m", '', $body),
            'line' => substr_count($markdown, "\n", 0, $start) + 1,
            'follows' => trim(substr($markdown, $end, $start - $end)) === '',
        ];
        $end = $start + strlen($whole);
    }
    return $blocks;
}

function uses_libraries(string $code)
{
    return str_contains($code, "require 'vendor/autoload.php';");
}

/** Returns what the program printed to stdout and stderr, with its exit status unless that is 0. */
function run_program(string $code, string $folder)
{
    $name = preg_match('~^<\?php // ([\w-]+\.php)\n~', $code, $match) ? $match[1] : 'example.php';
    $path = "$folder/$name";
    file_put_contents($path, str_starts_with($code, '<?php') ? $code : "<?php $code");
    $options = uses_libraries($code) ? ['-d', 'error_reporting=' . (E_ALL & ~E_DEPRECATED)] : [];
    $command = php_command(...$options, ...[$path]);
    exec('cd ' . escapeshellarg($folder) . ' && ' . $command . ' 2>&1 </dev/null', $lines, $status);
    return rtrim(implode("\n", $lines)) . ($status === 0 ? '' : "\n[status $status]");
}

function is_as_stated(string $output, string $stated)
{
    return !str_contains($output, "\n[status ")
        && preg_match('/^' . str_replace('…', '.+', preg_quote($stated, '/')) . '$/D', $output);
}

/** Prints each example that differs from what the page says, and returns how many examples ran. */
function check_page(string $name, string $markdown)
{
    $folder = temporary_folder();
    $vendor = dirname(__DIR__, 2) . '/bridges/vendor';
    symlink($vendor, "$folder/vendor");
    $blocks = fenced_blocks($markdown);
    $count = 0;
    foreach ($blocks as $index => $block) {
        if (!preg_match('/^php\b(?! (not-run|file)$)/i', $block['kind'])) {
            continue;
        }
        if (uses_libraries($block['body']) && !is_dir($vendor)) {
            continue;
        }
        $next = $blocks[$index + 1] ?? null;
        $stated = $next && $next['follows'] && $next['kind'] === 'text' ? rtrim($next['body']) : '';
        $output = run_program($block['body'], $folder);
        if (!is_as_stated($output, $stated)) {
            echo "$name:{$block['line']} should print\n", $stated === '' ? '(nothing)' : $stated, "\n";
            echo "but printed\n", $output === '' ? '(nothing)' : $output, "\n";
        }
        $count++;
    }
    return $count;
}
