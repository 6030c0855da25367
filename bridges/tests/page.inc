<?php

// Runs a framework's page of the manual. docs/development.md describes the convention.

require_once __DIR__ . '/project.inc';
require_once __DIR__ . '/../../tests/manual/checker.inc';

function has_fpm()
{
    return !PHP_ZTS && PHP_BINDIR === '/usr/bin';
}

/** Prints each block that differs from what the page says, and returns how many outputs it has compared. */
function follow_page(string $name, bool $fromArchive)
{
    $root = dirname(__DIR__, 2);
    $project = Project::fresh();
    $page = str_replace('/path/to/taskpool', $root, file_get_contents("$root/docs/$name"));
    $page = $fromArchive ? preg_replace('/(^composer .*\n)+/m', archive_commands($root), $page) : $page;
    $blocks = fenced_blocks($page);
    $web = has_fpm() ? new Fpm(temporary_folder(), 1) : null;
    $servers = [];
    $count = 0;
    foreach ($blocks as $index => ['kind' => $kind, 'body' => $body, 'line' => $line]) {
        if ($kind === 'php file') {
            write_file($project, $body);
        }
        if ($kind !== 'sh') {
            continue;
        }
        foreach (explode("\n", trim($body)) as $command) {
            if (str_contains($command, 'taskpool:serve')) {
                $address = $project->run('. ./.env; [ ! -f .env.local ] || . ./.env.local; echo $TASKPOOL_ADDRESS');
                $servers[] = $project->serve(rtrim($command, ' &'), ['TASKPOOL_ADDRESS' => $address]);
            } elseif (preg_match('~^curl http://localhost(\S+)$~', $command, $match)) {
                $output = request($project, $web, $match[1]);
            } else {
                $output = $project->run($command);
            }
        }
        $next = $blocks[$index + 1] ?? null;
        if ($next && $next['follows'] && $next['kind'] === 'text') {
            $count++;
            if (!is_as_stated(trim($output), trim($next['body']))) {
                echo "$name:$line should print\n{$next['body']}but printed\n", substr($output, 0, 2000), "\n";
            }
        }
    }
    echo 'the library is a ', filetype("$project->folder/vendor/taskpool/bridges"), "\n";
    foreach ($servers as $server) {
        preg_match('/^taskpool_tasks_completed_total (\d+)$/m', status($address), $match);
        echo $match[1] > 1 ? "the server has run the request's tasks\n" : "the server has run nothing\n";
        $server->signal(15);
        echo 'the server ends with ', $server->finish(), "\n";
    }
    return $count;
}

function status(string $address)
{
    return shell_exec(php_command(__DIR__ . '/../../bin/taskpool', 'status', '--prometheus', $address));
}

/** The block's first line names the file. The block is added to the end of it, or to the array that it returns. */
function write_file(Project $project, string $block)
{
    preg_match('~^// ([\w/]+\.php)~', $block, $match);
    $path = "$project->folder/$match[1]";
    $old = is_file($path) ? file_get_contents($path) : "<?php\n";
    is_dir(dirname($path)) || mkdir(dirname($path));
    file_put_contents($path, str_ends_with($old, "];\n") ? substr($old, 0, -3) . "$block];\n" : $old . $block);
}

/** Only Debian's PHP has a PHP-FPM. The others run the same script from the command line. */
function request(Project $project, ?Fpm $web, string $path)
{
    $script = "$project->folder/public/index.php";
    return $web
        ? $web->send($script, '', ['REQUEST_URI' => $path, 'HTTP_HOST' => 'localhost'])()
        : $project->run("REQUEST_URI=$path REQUEST_METHOD=GET HTTP_HOST=localhost APP_RUNTIME_MODE=web=1 php $script");
}

/** The commands with which the manual installs the library's archive, after making that. */
function archive_commands(string $root)
{
    exec(escapeshellarg("$root/scripts/package") . ' ' . ($made = temporary_folder()) . ' 2>&1');
    $blocks = array_column(fenced_blocks(file_get_contents("$root/docs/frameworks.md")), 'body');
    return str_replace('/path/to', $made, current(preg_grep('/artifact/', $blocks)));
}
