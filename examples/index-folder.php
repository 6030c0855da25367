<?php

// Finds the files below a folder that have the same contents. Each folder is a task that submits its subfolders, an
// actor holds the index, and the files are then hashed with retries and a progress bar.
// Usage: scripts/php examples/index-folder.php FOLDER

declare(strict_types=1);

use TaskPool\Actor;
use TaskPool\Pool;
use TaskPool\Task;

use function TaskPool\await_all;

require __DIR__ . '/support/common.php';

final class Index
{
    /** @var array<int, list<string>> */
    private array $pathsBySize = [];

    /** @param array<string, int> $sizes */
    public function add(array $sizes): void
    {
        foreach ($sizes as $path => $size) {
            $this->pathsBySize[$size][] = $path;
        }
    }

    /** @return list<string> Only files of the same size can be alike. */
    public function candidates(): array
    {
        return array_merge(...array_filter($this->pathsBySize, fn (array $paths): bool => count($paths) > 1));
    }
}

/** Returns the number of files. It follows no links, which could lead in a circle. */
function walk(Pool $pool, Actor $index, string $folder): int
{
    [$sizes, $subfolders] = [[], []];
    foreach (new FilesystemIterator($folder) as $path => $entry) {
        if ($entry->isDir() && !$entry->isLink()) {
            $subfolders[] = $pool->submit(walk(...), $pool, $index, $path);
        } elseif ($entry->isFile() && !$entry->isLink()) {
            $sizes[$path] = $entry->getSize();
        }
    }
    $index->call('add', $sizes);
    return count($sizes) + array_sum(await_all($subfolders));
}

function digest(string $path): string
{
    return @hash_file('sha256', $path) ?: throw new RuntimeException("Cannot read $path");
}

$folder = $argv[1] ?? fail('Give the folder to search');
$pool = new Pool();
$index = new Actor(fn (): Index => new Index());
try {
    $count = $pool->submit(walk(...), $pool, $index, $folder)->await();
    $paths = $index->call('candidates')->await();
    sort($paths);
    // A network drive may fail a read now and then.
    $task = new Task(digest(...), retries: 2, retryOn: [RuntimeException::class], backoff: 0.1);
    $digests = $pool->map($task, array_combine($paths, $paths), progress: true);
} catch (RuntimeException | ValueError $error) {
    fail($error->getMessage());
}

$groups = [];
foreach ($digests as $path => $digest) {
    $groups[$digest][] = $path;
}
$groups = array_filter($groups, fn (array $group): bool => count($group) > 1);
foreach ($groups as $group) {
    echo implode(' = ', $group), "\n";
}
printf("%d files; sets of equal ones: %d\n", $count, count($groups));
